/** llmperf's `…_individual_responses.json`. The model and the load are only in the `…_summary.json` beside it. */
import { amountIn, dig, textIn, type JsonObject } from '../../json/values';
import type { RecordFormat } from '../format';
import type { RecordWriter } from '../writer';
import { addRequest, failureOf, positiveMs, runIn, statedLoad } from './request';

const isRequest = (record: JsonObject) => 'ttft_s' in record && 'end_to_end_latency_s' in record;
const isSummary = (record: JsonObject) =>
  'results_ttft_s_mean' in record || 'results_num_requests_started' in record || !!dig(record, 'results', 'ttft_s');

function read(record: JsonObject, out: RecordWriter): void {
  if (!isRequest(record)) {
    const load = statedLoad(undefined, record.num_concurrent_requests);
    return out.noteRunSummary({ tool: 'llmperf', model: textIn(record, 'model'), load });
  }
  const hasFailed = (record.error_code ?? '') !== '' || Boolean(record.error_msg);
  const [firstTokenMs, endMs] = [positiveMs(record.ttft_s), positiveMs(record.end_to_end_latency_s)];
  const outputTokens = amountIn(record, 'number_output_tokens');
  // Its tokenizer counts a start token in any text, even an empty one.
  const hasOutput = firstTokenMs !== undefined || (outputTokens ?? 0) > 1;
  addRequest(out, runIn(out.file, out, 'llmperf'), {
    status: hasFailed ? 'error' : 'ok',
    failure: hasFailed ? failureOf(record.error_msg, record.error_code) : undefined,
    firstTokenMs,
    endMs,
    lastTokenMs: endMs,
    isWhole: hasOutput && firstTokenMs === undefined,
    inputTokens: amountIn(record, 'number_input_tokens'),
    outputTokens: hasOutput ? outputTokens : 0,
  });
}

export const llmperf: RecordFormat = {
  name: 'llmperf',
  containers: [],
  recognises: (record) => isRequest(record) || isSummary(record),
  read,
};
