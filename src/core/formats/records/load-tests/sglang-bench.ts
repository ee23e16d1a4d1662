/** SGLang's `bench_serving --output-details`, which appends one line for each run. */
import { textIn } from '../../json/values';
import type { RecordFormat } from '../format';
import { isServingRun, LONG_LISTS, readServingRun } from './serving-run';

export const sglangBench: RecordFormat = {
  name: 'sglang-bench',
  containers: [],
  longLists: LONG_LISTS,
  recognises: (record) => !('model_id' in record) && isServingRun(record),
  read: (record, out) =>
    readServingRun(record, out, {
      tool: 'sglang-bench',
      model: textIn(record, 'server_info', 'served_model_name') ?? textIn(record, 'server_info', 'model_path'),
    }),
};
