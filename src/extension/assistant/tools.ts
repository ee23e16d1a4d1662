/** Language-model tools: a thin layer that hands the backend's evidence to an assistant. The product calls no model. */
import * as vscode from 'vscode';
import { MILESTONES, type Milestone } from '../../core/model/request';
import { pairOf } from '../../protocol/comparison';
import type { EvidenceSubject } from '../../protocol/evidence';
import { MAIN_SET } from '../../protocol/view-state';
import type { Page } from '../pages/page';
import type { Pages } from '../pages/pages';
import { Session } from '../session/session';
import { nameOf } from '../uris';
import { workspaceUris } from './workspace-paths';

interface Input {
  readonly paths?: readonly string[];
  readonly before?: readonly string[];
  readonly after?: readonly string[];
  readonly where?: string;
  readonly requestId?: string;
  readonly milestone?: Milestone;
}

type Tool = (pages: Pages, input: Input, token: vscode.CancellationToken) => Promise<string>;

async function ask(session: Session, subject: EvidenceSubject): Promise<string> {
  return (await session.backend()).call('evidence', { subject, withRequest: false });
}

/** Reads the files for one question, and frees them again. */
async function askOnce(
  { environment }: Pages,
  sets: Session['sets'],
  subject: EvidenceSubject,
  token: vscode.CancellationToken,
) {
  const session = new Session(environment, sets);
  const cancelling = token.onCancellationRequested(() => session.dispose());
  try {
    return await ask(session, subject);
  } finally {
    cancelling.dispose();
    session.dispose();
  }
}

/** The chat has the focus while a tool runs, so a page that is in view counts as the one meant. */
function inFront<T>(items: readonly T[], pageOf: (item: T) => Page): T | undefined {
  const panelOf = (item: T) => pageOf(item).panel;
  return items.find((item) => panelOf(item).active) ?? items.findLast((item) => panelOf(item).visible) ?? items.at(-1);
}

const aboutSet =
  (subjectOf: (input: Input) => EvidenceSubject): Tool =>
  async (pages, input, token) => {
    if (input.paths?.length) {
      return askOnce(
        pages,
        { [MAIN_SET]: await workspaceUris(pages.environment, input.paths) },
        subjectOf(input),
        token,
      );
    }
    const page = inFront(pages.all(), (one) => one);
    if (!page)
      throw new Error('No traces are open in TTFT Lens. Give "paths" to trace files or folders in the workspace.');
    return ask(page.session, subjectOf({ milestone: page.view.milestone, ...input }));
  };

const subsetOf = ({ where = '', milestone }: Input) => ({ set: MAIN_SET, milestone, filter: where, selection: null });

const compare: Tool = async (pages, input, token) => {
  if (input.before?.length && input.after?.length) {
    const before = await workspaceUris(pages.environment, input.before);
    const after = await workspaceUris(pages.environment, input.after);
    const source = {
      kind: 'sets',
      names: { before: nameOf(before[0]!), after: nameOf(after[0]!) },
      byTime: false,
    } as const;
    const pair = { source, swapped: false, filter: input.where ?? '', groupBy: null, milestone: input.milestone };
    return askOnce(pages, { before, after }, { kind: 'comparison', pair }, token);
  }
  const open = (input.before ?? input.after) ? undefined : inFront(pages.comparisons.all(), ({ page }) => page);
  if (!open) throw new Error('Give both "before" and "after": paths to trace files or folders in the workspace.');
  const pair = pairOf(open.source, open.page.view);
  const { where: filter = pair.filter, milestone = pair.milestone } = input;
  return ask(open.page.session, { kind: 'comparison', pair: { ...pair, filter, milestone } });
};

const TOOLS: Record<string, Tool> = {
  ttftLens_diagnose: aboutSet((input) => ({ kind: 'subset', ...subsetOf(input) })),
  ttftLens_explainRequest: aboutSet((input) =>
    input.requestId
      ? { kind: 'request', set: MAIN_SET, milestone: input.milestone, id: input.requestId }
      : { kind: 'slowest', ...subsetOf(input) },
  ),
  ttftLens_compare: compare,
};

export function registerTools(pages: Pages): vscode.Disposable[] {
  // Editors built on VS Code may leave the language-model API out.
  if (typeof vscode.lm?.registerTool !== 'function') return [];
  return Object.entries(TOOLS).map(([name, tool]) =>
    vscode.lm.registerTool<Input>(name, {
      async invoke({ input }, token) {
        if (input.milestone !== undefined && !MILESTONES.includes(input.milestone))
          throw new Error(`"milestone" is one of: ${MILESTONES.join(', ')}.`);
        return new vscode.LanguageModelToolResult([new vscode.LanguageModelTextPart(await tool(pages, input, token))]);
      },
    }),
  );
}
