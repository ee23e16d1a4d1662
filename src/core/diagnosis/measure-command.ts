/** The `ttft-lens measure` command that runs an experiment. */
import { MAX_CONCURRENCY, MAX_INPUT_WORDS, MAX_REQUESTS } from '../measure/plan';
import type { Requests } from '../model/request';
import { thinned } from '../stats/moments';
import { percentile } from '../stats/percentile';
import { medianOf, type Sample } from './sample';
import type { Finding } from './types';

export interface Measurement {
  /** Those that the run should resemble. */
  readonly like: Requests;
  readonly vary: 'input-length' | 'concurrency' | 'cache' | 'connection' | 'model' | 'url';
  /** Fixed text and numbers only. */
  readonly values?: string;
}

/** The only text that a command takes from a trace. In double quotes, no shell gives any of these a meaning. */
const PLAIN_MODEL = /^[A-Za-z\d][\w.:/@-]{0,99}$/;

const within = (count: number, min: number, max: number) => Math.min(max, Math.max(min, Math.round(count)));

function promptLength(like: Requests): number | null {
  const tokens = medianOf(like, (request) => request.inputTokens);
  return tokens ? within(Number(tokens.toPrecision(2)), 2, MAX_INPUT_WORDS) : null;
}

export function halfThePrompt(like: Requests): Measurement {
  const length = promptLength(like);
  return { like, vary: 'input-length', values: length ? `${length},${Math.round(length / 2)}` : undefined };
}

/** One at a time, against the busiest that these traces saw. */
export function risingConcurrency({ requests, inFlight }: Sample): Measurement {
  const peak = percentile(thinned(inFlight), 95) + 1 || 0;
  return { like: requests, vary: 'concurrency', values: `1,${within(peak, 4, MAX_CONCURRENCY)}` };
}

/** Traces do not keep an endpoint's whole address, so that is left to a variable. */
export function measureCommand({ like, vary, values }: Measurement, count: number): NonNullable<Finding['snippet']> {
  const [model = '', ...others] = new Set(like.map(({ labels }) => labels.model));
  const length = vary === 'input-length' ? null : promptLength(like);
  const flags = [
    '--url "$BASE_URL"',
    `--model "${others.length === 0 && PLAIN_MODEL.test(model) ? model : '$MODEL'}"`,
    ...(like[0]?.labels.provider === 'anthropic' ? ['--api anthropic'] : []),
    values ? `--vary ${vary}=${values}` : `--vary ${vary}`,
    ...(length ? [`--input-length ${length}`] : []),
    `--requests ${Math.min(count, MAX_REQUESTS)}`,
    `--out ${vary}.otlp.jsonl`,
  ];
  return { language: 'shellscript', code: `ttft-lens measure ${flags.join(' ')}` };
}
