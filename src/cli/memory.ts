/** When its heap is full, Node aborts with a stack dump, and nothing can catch that. So the reading stops short of it. */
import { getHeapStatistics, setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { InputError } from '../core/formats/input-error';

const MIB = 2 ** 20;
/** Of the heap, what a set may keep. The rest is for the work on it. */
const MOST_KEPT = 0.75;
/** The gap to `MOST_KEPT` keeps a set that just fits from being collected at every pause. */
const COLLECT_FROM = 0.85;

/** V8's own figure includes the space for new objects, which is most of a small limit and can keep nothing. */
function heapLimitMib(): number {
  const flags = [process.env.NODE_OPTIONS, ...process.execArgv].join(' ');
  const given = Number([...flags.matchAll(/--max[-_]old[-_]space[-_]size=(\d+)/g)].at(-1)?.[1]);
  return given || Math.round(getHeapStatistics().heap_size_limit / MIB);
}

/** With new objects: the limit leaves them out, but one collection may move them all under it. */
const usedMib = (): number => getHeapStatistics().used_heap_size / MIB;

function collectGarbage(): void {
  setFlagsFromString('--expose-gc');
  (runInNewContext('gc') as () => void)();
}

const limitMib = heapLimitMib();

export function stopIfOutOfMemory(): void {
  if (usedMib() < COLLECT_FROM * limitMib) return;
  collectGarbage();
  if (usedMib() < MOST_KEPT * limitMib) return;
  throw new InputError(
    `These traces need more than the ${limitMib} MiB of memory that Node may use. Read a part with --sample or --since, ` +
      `or allow more with NODE_OPTIONS=--max-old-space-size=${2 * limitMib}.`,
  );
}
