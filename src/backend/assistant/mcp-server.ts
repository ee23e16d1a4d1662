/** The assistants' tools for any coding agent, over the Model Context Protocol on standard input and output. */
import { basename } from 'node:path';
import { McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { toStandardJsonSchema } from '@valibot/to-json-schema';
import {
  ASSISTANT_TOOLS,
  pairOfSets,
  parseToolInput,
  subjectOf,
  TOOL_NAMES,
  type ToolName,
} from '../../protocol/assistant-tools';
import type { OpenOptions } from '../open-set';
import { evidenceOf } from './evidence';
import { ProjectFiles } from './project-files';

export interface McpOptions extends Pick<OpenOptions, 'onPause'> {
  /** Absolute. Only files under these are read. */
  readonly roots: readonly string[];
  readonly version: string;
}

const INSTRUCTIONS =
  "TTFT Lens explains the wait for an LLM's first token from trace files. Start with diagnose. Before changing code, ask what_if " +
  'what the change would save. Afterwards record new traces, and check the result with compare. Every call needs paths.';

function required(field: string, paths: readonly string[] | undefined): readonly string[] {
  if (paths?.length) return paths;
  throw new Error(`Give "${field}": a list of trace files or folders, such as ["traces/today.otlp.jsonl"].`);
}

async function answer(files: ProjectFiles, name: ToolName, given: unknown, options: OpenOptions): Promise<string> {
  if (name === 'compare') {
    const input = parseToolInput(name, given);
    const paths = { before: required('before', input.before), after: required('after', input.after) };
    const [before, after] = await files.open([paths.before, paths.after], options);
    const pair = pairOfSets({ before: basename(paths.before[0]!), after: basename(paths.after[0]!) }, input);
    return evidenceOf(({ set, milestone }) => (set === 'before' ? before! : after!).at(milestone).shareable(), {
      kind: 'comparison',
      pair,
    });
  }
  const input = parseToolInput(name, given);
  const subject = subjectOf(name, input);
  const [explorer] = await files.open([required('paths', input.paths)], options);
  return evidenceOf(({ milestone }) => explorer!.at(milestone).shareable(), subject);
}

/** It serves until its standard input ends. */
export function serveMcp({ roots, version, onPause }: McpOptions): void {
  const files = new ProjectFiles(roots);
  // One call at a time: two readings of the same files must not overlap, and each may need most of the memory.
  let lastCall: Promise<unknown> = Promise.resolve();

  serveStdio(() => {
    const server = new McpServer({ name: 'ttft-lens', version }, { instructions: INSTRUCTIONS });
    for (const name of TOOL_NAMES) {
      const { description, input } = ASSISTANT_TOOLS[name];
      const annotations = { readOnlyHint: true, openWorldHint: false };
      const inputSchema = toStandardJsonSchema(input);
      server.registerTool(name, { description, inputSchema, annotations }, async (given, { mcpReq: { signal } }) => {
        const call = lastCall.then(() => answer(files, name, given, { signal, onPause }));
        lastCall = call.catch(() => undefined);
        return { content: [{ type: 'text', text: await call }] };
      });
    }
    return server;
  });
}
