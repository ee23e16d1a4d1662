import type { JsonObject } from '../json/values';
import { beacon } from './beacon';
import { FOREIGN_FORMATS } from './foreign';
import type { RecordFormat } from './format';
import { har } from './har';
import { jaeger } from './jaeger';
import { jsConsole } from './js-console';
import { langfuse } from './langfuse';
import { langSmith } from './langsmith';
import { aiperf } from './load-tests/aiperf';
import { guideLlm } from './load-tests/guidellm';
import { llmperf } from './load-tests/llmperf';
import { sglangBench } from './load-tests/sglang-bench';
import { vllmBench } from './load-tests/vllm-bench';
import { mlflow } from './mlflow';
import { phoenix } from './phoenix';
import { pullNotes } from './pull-note';
import { prometheus } from './prometheus';
import { pythonConsole } from './python-console';
import { clickHouse, spanRows } from './span-rows';
import { zipkin } from './zipkin';

/** A record goes to the first of these that recognises it, so those with the fewest marks of their own come last. */
export const RECORD_FORMATS: readonly RecordFormat[] = [
  pullNotes,
  har,
  beacon,
  vllmBench,
  sglangBench,
  aiperf,
  guideLlm,
  llmperf,
  jaeger,
  prometheus,
  langSmith,
  clickHouse,
  phoenix,
  mlflow,
  pythonConsole,
  langfuse,
  jsConsole,
  zipkin,
  ...FOREIGN_FORMATS,
  spanRows,
];

export const formatOf = (record: JsonObject): RecordFormat | undefined =>
  RECORD_FORMATS.find((format) => format.recognises(record));
