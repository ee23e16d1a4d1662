/** Results as each load generator writes them. A wait is in ms, and null stands for a request that failed. */
export const PRIVATE = 'confidential-words';
const TRACEBACK = `Traceback (most recent call last):\n  File "/srv/${PRIVATE}.py", line 1\nasyncio.TimeoutError\n`;
const EPOCH_SECONDS = 1_790_000_000;

/** Waits from `fromMs` up to `fromMs + count - 1`, in an order with no trend. Their median is the middle of that. */
export const steps = (count, fromMs) => Array.from({ length: count }, (_, at) => fromMs + ((at * 37) % count));

const columns = (waitsMs) => ({
  completed: waitsMs.filter((ms) => ms !== null).length,
  request_throughput: 2,
  input_lens: waitsMs.map(() => 512),
  output_lens: waitsMs.map((ms) => (ms ? 4 : 0)),
  // A request that fails may have had a first token.
  ttfts: waitsMs.map((ms) => (ms ?? 1) / 1000),
  itls: waitsMs.map((ms) => (ms ? [0.02, 0.01, 0.03] : [])),
  generated_texts: waitsMs.map((ms) => (ms ? PRIVATE : '')),
  errors: waitsMs.map((ms) => (ms === null ? TRACEBACK : '')),
});

export const vllmRun = (waitsMs, fields = {}) => ({
  date: '20260921-140000',
  backend: 'openai',
  model_id: 'acme/small',
  request_rate: 'inf',
  max_concurrency: null,
  ...columns(waitsMs),
  ...fields,
});

export const sglangLine = (waitsMs, fields = {}) =>
  JSON.stringify({
    backend: 'sglang',
    dataset_name: 'random',
    request_rate: 'INFINITY',
    max_concurrency: null,
    ...columns(waitsMs),
    ...fields,
  }).replace('"INFINITY"', 'Infinity') + '\n';

export const lines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');

/** Within 500 ms at 2 and 4 requests a second, and far beyond it at 8. At 16 a fifth fail. Not in that order. */
export const vllmSweep = () =>
  lines([
    vllmRun(steps(100, 900), { request_rate: 8 }),
    vllmRun(steps(100, 100), { request_rate: 2 }),
    vllmRun([...steps(80, 2000), ...Array(20).fill(null)], { request_rate: 16 }),
    vllmRun(steps(100, 200), { request_rate: 4 }),
  ]);

export const llmperfRequests = (waitsMs) =>
  waitsMs.map((ms) => ({
    error_code: ms === null ? 429 : null,
    error_msg: ms === null ? PRIVATE : '',
    inter_token_latency_s: 0.5,
    ttft_s: (ms ?? 0) / 1000,
    end_to_end_latency_s: ms ? (ms + 1000) / 1000 : 0,
    number_output_tokens: ms ? 101 : 1,
    number_input_tokens: 550,
    GEN_TEXT: PRIVATE,
  }));

const nanos = (ms) => BigInt(EPOCH_SECONDS) * 10n ** 9n + BigInt(Math.round(ms * 1e6));

/** A request of one second. `metrics` are in ms or tokens. */
export function aiperfLine(startMs, waitMs, metrics = {}, metadata = {}) {
  const values = { time_to_first_token: waitMs, request_latency: 1000, output_sequence_length: 11, ...metrics };
  const unitOf = (name) => (/length|count|reused/.test(name) ? 'tokens' : 'ms');
  const record = {
    metadata: {
      request_start_ns: `#${nanos(startMs)}`,
      request_end_ns: `#${nanos(startMs + 1000)}`,
      benchmark_phase: 'profiling',
      ...metadata,
    },
    metrics:
      waitMs === null
        ? { error_isl: { value: 100, unit: 'tokens' } }
        : Object.fromEntries(Object.entries(values).map(([name, value]) => [name, { value, unit: unitOf(name) }])),
    error: waitMs === null ? { code: 503, type: 'Service Unavailable', message: PRIVATE } : null,
  };
  return `${JSON.stringify(record).replace(/"#(\d+)"/g, '$1')}\n`;
}

/** One request as GuideLLM writes it from 0.4 on. It lasts two seconds. */
export const guideLlmStats = (at, waitMs, timings = {}, fields = {}) => ({
  type_: 'generative_request_stats',
  request_args: JSON.stringify({ body: { prompt: PRIVATE } }),
  output: PRIVATE,
  info: {
    error: waitMs === null ? `ReadTimeout('${PRIVATE}')` : null,
    traceback: waitMs === null ? TRACEBACK : null,
    timings: {
      targeted_start: EPOCH_SECONDS + at,
      request_start: EPOCH_SECONDS + at,
      first_token_iteration: waitMs && EPOCH_SECONDS + at + waitMs / 1000,
      last_token_iteration: waitMs && EPOCH_SECONDS + at + waitMs / 1000 + 1,
      request_end: EPOCH_SECONDS + at + 2,
      ...Object.fromEntries(Object.entries(timings).map(([key, ms]) => [key, ms && EPOCH_SECONDS + at + ms / 1000])),
    },
  },
  prompt_tokens: 256,
  output_tokens: 101,
  ...fields,
});

/** `version` 0.1, 0.3 or 0.4 stands for the three layouts. */
export function guideLlmBenchmark(version, waitsMs, strategy = { type_: 'constant', rate: 1 }) {
  const [ok, failed] = [waitsMs.filter((ms) => ms !== null), waitsMs.filter((ms) => ms === null)];
  const times = (at) => ({ start_time: EPOCH_SECONDS + at, end_time: EPOCH_SECONDS + at + 2 });
  if (version === '0.1') {
    const request = { id: 'a', prompt: PRIVATE };
    const results = ok.map((ms, at) => ({
      ...{ request, output: PRIVATE, prompt_token_count: 256, output_token_count: 3, ...times(at) },
      first_token_time: ms / 1000,
      decode_times: { data: [0.01, 0.01] },
    }));
    const errors = failed.map(() => ({ request, message: PRIVATE }));
    return { benchmarks: [{ mode: strategy.type_, rate: strategy.rate, results, errors, concurrencies: [] }] };
  }
  const response = (ms, at) => ({
    type_: ms === null ? 'generative_text_error' : 'generative_text_response',
    ...{ prompt: PRIVATE, output: PRIVATE, prompt_tokens: 256, output_tokens: 101, ...times(at) },
    first_token_time: ms && EPOCH_SECONDS + at + ms / 1000,
    last_token_time: ms && EPOCH_SECONDS + at + ms / 1000 + 1,
    error: ms === null ? PRIVATE : undefined,
  });
  const write = version === '0.3' ? response : (ms, at) => guideLlmStats(at, ms);
  return {
    type_: 'generative_benchmark',
    requests: { successful: ok.map(write), errored: failed.map(write), incomplete: [], total: null },
    // After the requests, since a reader must not rely on the order of keys.
    [version === '0.3' ? 'args' : 'config']: { strategy },
    duration: waitsMs.length,
  };
}
