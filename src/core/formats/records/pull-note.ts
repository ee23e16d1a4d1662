/** A line that `pull` adds to its file, so that whoever opens it later learns that it is not all there was. */
import { amountIn, dig } from '../json/values';
import type { RecordFormat } from './format';

const KEY = 'ttftLensPull';

interface PullNote {
  /** The share of the traces. */
  readonly sample?: number;
  readonly incomplete?: true;
  readonly cutTraces?: number;
}

export const pullNote = (note: PullNote): string => JSON.stringify({ [KEY]: note });

export const pullNotes: RecordFormat = {
  name: 'pull-note',
  containers: [],
  recognises: (record) => KEY in record,
  read(record, out) {
    const [sample, cutTraces] = [amountIn(record, KEY, 'sample'), amountIn(record, KEY, 'cutTraces')];
    if (sample) out.noteSample(sample);
    if (cutTraces) out.note('pulledCut', cutTraces);
    if (dig(record, KEY, 'incomplete') === true) out.note('pulledIncomplete');
  },
};
