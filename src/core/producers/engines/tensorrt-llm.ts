/** TensorRT-LLM: vLLM's span without prefill or decode, and with −1 for what it does not know. */
import type { Span } from '../../store/types';
import type { Producer } from '../producer';
import { readLatencyAttributes } from './latency-attributes';

export const isTensorRtLlm = (span: Span): boolean =>
  span.name === 'llm_request' &&
  (span.get('gen_ai.latency.kv_cache_transfer_time') !== undefined ||
    typeof span.get('gen_ai.request.id') === 'number' ||
    /trt|tensorrt/i.test(span.scope.name));

export const tensorRtLlm: Producer = {
  id: 'tensorrt-llm',
  title: 'TensorRT-LLM',
  recognises: isTensorRtLlm,
  read: readLatencyAttributes,
};
