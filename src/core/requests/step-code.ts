/** Where in the source each step is made, so that a reader can go from a step's name to its code. */
import { isPublic } from '../labels/values';
import type { RequestRecord } from '../model/request';
import { withoutHomeFolder } from '../privacy';
import { thinned } from '../stats/moments';
import { codeLocationOf, PATH_KEYS } from './code-location';
import type { TraceSet } from './trace-set';
import { labelOf, preorder, type Node } from './tree/node';

export interface StepCode {
  /** As recorded, without a home folder. */
  readonly path: string;
  readonly line: number | null;
  /** Where the step's own span has no location: the nearest span around it, in the same service, that has this one. */
  readonly within?: string;
}

export type CodeOfStep = (label: string | null, service?: string | null) => StepCode | undefined;

/** Each costs the rebuilding of a tree. A step that none of these has goes without its location. */
const REQUESTS_SEARCHED = 200;

/** `alsoIn` are searched whatever the sample, such as the slowest requests. */
export function codeOfSteps(
  set: TraceSet,
  requests: readonly RequestRecord[],
  alsoIn: readonly RequestRecord[] = [],
): CodeOfStep {
  const nameOf = (node: Node) => set.folding.fold(labelOf(node));
  const ownCode = (node: Node): StepCode | undefined => {
    const location = node.missing || node.facts.hidesName ? null : codeLocationOf(node.span);
    if (!location || PATH_KEYS.some((key) => set.config.names.attributes[key] === 'private')) return undefined;
    const path = withoutHomeFolder(location.path);
    return isPublic(PATH_KEYS[0], path) ? { path, line: location.line } : undefined;
  };

  /** Null where spans of one name are made in several files: naming one of them would be a guess. */
  const found = new Map<string, StepCode | null>();
  const keep = (key: string, code: StepCode) => {
    const known = found.get(key);
    if (known === undefined || (known?.within && !code.within)) found.set(key, code);
    else if (known === null || (code.within && !known.within)) return;
    else if (known.path !== code.path) found.set(key, null);
    else if (known.line !== code.line) found.set(key, { ...known, line: null });
  };

  for (const request of [...thinned(requests, REQUESTS_SEARCHED), ...alsoIn]) {
    const around = new Map<Node, StepCode>();
    for (const node of preorder(set.treeOf(request).root)) {
      const own = ownCode(node);
      const code = own ?? (node.parent?.service === node.service ? around.get(node.parent) : undefined);
      if (!code) continue;
      around.set(node, own ? { ...own, within: nameOf(node) } : code);
      keep(nameOf(node), code);
      keep(`${nameOf(node)}\n${node.service}`, code);
    }
  }
  return (label, service) => found.get(service ? `${label}\n${service}` : `${label}`) ?? undefined;
}
