/** TensorRT-LLM: vLLM's span without prefill or decode, and with −1 for what it does not know. */
import type { SpanShape } from '../../store/types';
import type { Producer } from '../producer';
import { readLatencyAttributes } from './latency-attributes';

export const isTensorRtLlm = (shape: SpanShape): boolean =>
  shape.name === 'llm_request' &&
  (shape.has('gen_ai.latency.kv_cache_transfer_time') || /trt|tensorrt/i.test(shape.scope.name));

export const tensorRtLlm: Producer = {
  id: 'tensorrt-llm',
  title: 'TensorRT-LLM',
  recognises: isTensorRtLlm,
  read: readLatencyAttributes,
};
