/** vLLM, V0 and V1: one `llm_request` span, back-dated to the request's arrival. */
import type { Producer } from '../producer';
import { isSglang } from './sglang';
import { readLatencyAttributes } from './latency-attributes';
import { isTensorRtLlm } from './tensorrt-llm';

export const vllm: Producer = {
  id: 'vllm',
  title: 'vLLM',
  recognises: (shape) =>
    shape.has('gen_ai.latency.time_to_first_token', 'gen_ai.latency.time_in_queue') &&
    !isSglang(shape) &&
    !isTensorRtLlm(shape),
  read: readLatencyAttributes,
};
