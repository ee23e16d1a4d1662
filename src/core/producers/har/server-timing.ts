/** The `Server-Timing` header. Its metrics have no start and no standard meaning, so few are read without a setting. */
import type { Config, ServerTimingMeaning } from '../../config/schema';
import { safeName } from '../../privacy';
import type { SpanFacts } from '../facts';
import { asAmount } from '../../formats/json/values';

export interface ServerTimingMetric {
  readonly name: string;
  readonly durationMs?: number;
  readonly description?: string;
}

/** Splits outside quoted strings, which may hold commas and semicolons. */
const splitOn = (separator: string, text: string): string[] =>
  text.match(new RegExp(`(?:"(?:[^"\\\\]|\\\\.)*"?|[^"${separator}])+`, 'g')) ?? [];

export function parseServerTiming(header: string): ServerTimingMetric[] {
  return splitOn(',', header).map((metric) => {
    const [name = '', ...parameters] = splitOn(';', metric).map((piece) => piece.trim());
    const valueOf = (key: string) =>
      parameters
        .map((parameter) => /^([^=\s]+)\s*=\s*"?(.*?)"?$/.exec(parameter))
        .find((match) => match?.[1]?.toLowerCase() === key)?.[2];
    return { name, durationMs: asAmount(valueOf('dur')), description: valueOf('desc') };
  });
}

const PLAIN_MEANINGS: readonly [RegExp, ServerTimingMeaning][] = [
  [/^((gateway|gw)[-_.]?)?queue(ing)?$|^(gateway[-_]?)?queuing$/i, 'gateway-queue'],
  [/^(model[-_.]?)?prefill$/i, 'prefill'],
  [/^engine[-_.]queue$/i, 'engine-queue'],
  [/^retrieval$/i, 'retrieval'],
  // What the server probe writes.
  [/^ttft\.before_model$/, 'app-step'],
  [/^ttft\.model_call$/, 'model-call'],
  [/^ttft\.forwarding$/, 'stream-buffering'],
  [/^ttft\.application$/, 'application'],
];

export function serverTimingPhases(header: string, facts: SpanFacts, config: Config): void {
  const mapped = config.names.serverTiming;
  for (const { name, durationMs: ms } of parseServerTiming(header)) {
    const meaning = Object.hasOwn(mapped, name)
      ? mapped[name]
      : PLAIN_MEANINGS.find(([pattern]) => pattern.test(name))?.[1];
    if (ms === undefined || meaning === undefined || meaning === 'ignore') continue;
    const evidence = `Server-Timing: ${safeName(name)}`;
    if (meaning === 'prefill' || meaning === 'engine-queue') {
      facts.engine = { evidence, [meaning === 'prefill' ? 'prefillMs' : 'queueMs']: ms, ...facts.engine };
    } else if (!facts.reported?.some((phase) => phase.evidence === evidence && phase.ms === ms)) {
      (facts.reported ??= []).push({ meaning, name: safeName(name), ms, evidence, source: 'server-timing' });
    }
  }
}
