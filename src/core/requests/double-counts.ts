/** Warnings about HAR entries that may be requests which the set already has. Nothing proves it, so they are kept. */
import type { RequestRecord } from '../model/request';
import type { Sources } from '../model/sources';
import type { Input, Problem } from '../store/types';
import { formatCount } from '../text/numbers';
import { message } from '../text/message';

const pathOf = ({ files, store }: Input, request: RequestRecord) => files[store.span(request.rootRows[0]!).file]!.path;

const unjoinedProblem = (input: Input, entry: RequestRecord, count: number): Problem => ({
  path: pathOf(input, entry),
  message: message(
    'No HAR entry shares a traceparent or a request id with the traces. If its {count} model requests are among them, they count twice: open the files apart.',
    { count: formatCount(count) },
  ),
});

/** One session is often saved twice, such as with and without its sensitive data. */
function repeatedEntries(input: Input, entries: readonly RequestRecord[]): Problem[] {
  const firstPaths = new Map<string, string>();
  const counts = new Map<string, number>();
  for (const entry of entries) {
    if (entry.startEpochMs === null) continue;
    const [key, path] = [`${entry.startEpochMs} ${entry.metric('total').ms} ${entry.name}`, pathOf(input, entry)];
    if (!firstPaths.has(key)) firstPaths.set(key, path);
    else if (firstPaths.get(key) !== path) counts.set(path, (counts.get(path) ?? 0) + 1);
  }
  return Array.from(counts, ([path, count]) => ({
    path,
    message: message(
      'Requests with the same name, start and length as in another file: {count}. If they are the same, they count twice: open one file only.',
      { count: formatCount(count) },
    ),
  }));
}

/** `entries` are the requests that joined none of the `traced` ones. */
export function doubleCounts(
  input: Input,
  traced: readonly RequestRecord[],
  entries: readonly RequestRecord[],
  { unjoined, ...joined }: Sources['joins'],
): Problem[] {
  const problems = repeatedEntries(input, entries);
  const joinsNothing = unjoined > 0 && Object.values(joined).every((count) => count === 0);
  if (joinsNothing && traced.some(({ llm }) => llm)) problems.push(unjoinedProblem(input, entries.at(-1)!, unjoined));
  return problems;
}
