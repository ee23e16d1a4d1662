/** `vllm bench serve --save-result --save-detailed`, and the `benchmark_serving.py` before it. */
import { asText, textIn } from '../../json/values';
import { isoToNanos } from '../../time';
import type { RecordFormat } from '../format';
import { isServingRun, LONG_LISTS, readServingRun } from './serving-run';

/** Local time, taken after the run. */
const DATE = /^(\d{4})(\d\d)(\d\d)-(\d\d)(\d\d)(\d\d)$/;

export const vllmBench: RecordFormat = {
  name: 'vllm-bench',
  containers: [],
  longLists: LONG_LISTS,
  recognises: (record) => 'model_id' in record && isServingRun(record),
  read: (record, out) =>
    readServingRun(record, out, {
      tool: 'vllm-bench',
      model: textIn(record, 'model_id'),
      endNs: isoToNanos(asText(record.date).replace(DATE, '$1-$2-$3T$4:$5:$6')),
    }),
};
