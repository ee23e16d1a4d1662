/** From the flags that name requests and labels to those in a set. */
import {
  applyFilter,
  filterProblem,
  parseFilter,
  undecidedCount,
  undecidedText,
  unknownKeyMessage,
} from '../core/filter';
import { DURATION_FIELDS, NUMBER_FIELDS, TEXT_FIELDS } from '../core/filter/fields';
import type { RequestRecord } from '../core/model/request';
import { english } from '../core/text/message';
import { UsageError } from './exit';
import type { InputOptions } from './input';
import { warn } from './stderr';

export const filterTextOf = ({ where = [] }: InputOptions): string => where.join(' ');

/** A filter that names no label would silently match nothing, so it is refused. */
export function filtered(requests: readonly RequestRecord[], options: InputOptions): readonly RequestRecord[] {
  const filter = parseFilter(filterTextOf(options));
  const problem = filterProblem(requests, filter);
  if (problem !== null) throw new UsageError(`--where: ${english(problem)}`);
  const matches = applyFilter(requests, filter);
  if (matches.length === 0 && options.where) warn('no request matches --where.');
  const undecided = undecidedCount(requests, filter, matches);
  if (undecided > 0) warn(`--where: ${english(undecidedText(undecided))}`);
  return matches;
}

/** The start of an id is enough, as long as only one request has it. */
export function requestById(requests: readonly RequestRecord[], id: string): RequestRecord {
  const wanted = id.toLowerCase();
  const candidates = requests.filter((request) => request.id.toLowerCase().startsWith(wanted));
  const found =
    candidates.length === 1 ? candidates[0] : candidates.find((request) => request.id.toLowerCase() === wanted);
  if (found) return found;
  const cause = candidates.length === 0 ? 'No request has' : `${candidates.length} requests have`;
  throw new UsageError(`${cause} an id that starts with "${id}". "ttft-lens requests" lists the ids.`);
}

/** A filter takes figures too, but they have no values to make groups of. */
export function checkLabel(flag: string, requests: readonly RequestRecord[], key: string): void {
  const problem = unknownKeyMessage(requests, key);
  if (problem !== null) throw new UsageError(`${flag}: ${english(problem)}`);
  const isFigure = DURATION_FIELDS.has(key) || (NUMBER_FIELDS.has(key) && !TEXT_FIELDS.has(key));
  if (isFigure && !requests.some(({ labels }) => Object.hasOwn(labels, key)))
    warn(`${flag}: "${key}" is a figure, not a label, so it makes no groups. --where can choose a range of it.`);
}
