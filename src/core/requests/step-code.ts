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

/** What two spans of one name agree on, where a span's own location counts for more than that of one around it. */
function agreedCode(known: StepCode, other: StepCode): StepCode | null {
  if (known.within && !other.within) return other;
  if (other.within && !known.within) return known;
  if (known.path !== other.path) return null;
  return known.line === other.line ? known : { ...known, line: null };
}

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
    found.set(key, known === undefined ? code : known && agreedCode(known, code));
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
