/** The scopes and the slices, read off a finished wait. */
import { bounded, derived, measured, unknown, type Measure } from '../../model/measure';
import { SLICE_KEYS, type FirstTokenScope, type Scope, type Segment, type SliceKey } from '../../model/request';
import { isWithin } from '../../model/scopes';
import { lengthOf } from '../tree/node';
import type { Client } from './client';
import type { FirstContentLedger } from './first-content';
import { MISSING } from './labels';
import { sumMs, type Level, type Wait } from './wait';

const ABSENT: Record<FirstTokenScope, Measure> = {
  perceived: unknown(MISSING.keyPress),
  client: unknown(MISSING.client),
  application: unknown(MISSING.server),
  modelCall: unknown(MISSING.modelSpan),
  engine: unknown(MISSING.engine),
};
const NO_CONNECTION = unknown(MISSING.connection);
const NO_PAINT = unknown(MISSING.painted);
export const NO_MODEL_CALL = unknown(MISSING.noModelCall);

/** How much later than its minimum a level can have ended. An outer layer's sighting bounds the inner ones too. */
export function slackOf(wait: Wait, name: Scope | 'servers'): number | null {
  const levels = [...wait.levels.values()];
  const level = wait.levels.get(name);
  if (!level) return null;
  const slacksMs = levels
    .slice(levels.indexOf(level))
    .flatMap((outer) =>
      outer.maxMs === null ? [] : outer.maxMs - outer.minMs + outer.remainderMs - level.remainderMs,
    );
  return slacksMs.length === 0 ? null : Math.max(0, Math.min(...slacksMs));
}

export function scopeMeasure(wait: Wait, scope: FirstTokenScope): Measure {
  const level = wait.levels.get(scope);
  if (!level) return ABSENT[scope];
  if (level.exact) return measured(level.minMs, level.evidence);
  const slackMs = slackOf(wait, scope);
  return bounded(
    level.minMs,
    slackMs === null ? null : level.minMs + slackMs,
    level.evidence || undefined,
    level.missing,
  );
}

function evidenceOf(segments: readonly Segment[]): string | undefined {
  const longest = segments.toSorted((a, b) => b.ms - a.ms).slice(0, 3);
  return [...new Set(longest.map((segment) => segment.evidence))].join(', ') || undefined;
}

/** `unseenMs` is time that may be in the slice but is in no segment: null where there is no telling how much. */
function sliceMeasure(
  slice: SliceKey,
  ledger: readonly Segment[],
  unseenMs: number | null,
  missing: string,
  capMs = Infinity,
): Measure {
  const touching = ledger.filter((segment) => segment.slices.includes(slice));
  const own = touching.filter((segment) => segment.slices.length === 1);
  const [minMs, evidence] = [sumMs(own), evidenceOf(touching)];
  const maxMs = Math.min(sumMs(touching) + (unseenMs ?? Infinity), Math.max(minMs, capMs));
  if (maxMs - minMs < 0.0005) return own.length > 1 ? derived(minMs, evidence) : measured(minMs, evidence);
  if (maxMs === Infinity && minMs === 0) return unknown(missing);
  return bounded(minMs, maxMs === Infinity ? null : maxMs, evidence, unseenMs === 0 ? MISSING.shared : missing);
}

function clientSlices(ledger: readonly Segment[], client: Client | undefined): Record<'T1' | 'T2', Measure> {
  if (!client) return { T1: ABSENT.client, T2: ABSENT.client };
  return {
    T1: sliceMeasure('T1', ledger, client.trigger ? 0 : null, MISSING.keyPress),
    T2: client.connection ? sliceMeasure('T2', ledger, 0, '') : NO_CONNECTION,
  };
}

/** The way up took no longer than the outermost span outlasted the application's, however late the content was. */
function arrivalCapMs({ wait, client, application, gateways }: FirstContentLedger, ledger: readonly Segment[]): number {
  const [outer, entry] = [client?.fetch ?? gateways[0], application[0]];
  const outerEndsWithStream = outer?.span.hasEnd && (!client || outer.facts.http?.endsAt === 'body');
  if (!outerEndsWithStream || !entry || wait.levels.get('application')!.unseen.includes('T3')) return Infinity;
  const outsideMs = lengthOf(outer) - sumMs(client?.setup ?? []) - lengthOf(entry);
  const touching = ledger.filter(({ slices }) => slices.includes('T3'));
  const insideMs = sumMs(touching.filter(({ scope }) => isWithin(scope, 'application')));
  return outsideMs < 0 ? Infinity : Math.max(insideMs + outsideMs, sumMs(touching));
}

export function slicesOf(built: FirstContentLedger, ledger: readonly Segment[]): Record<SliceKey, Measure> {
  const { wait, client } = built;
  if (wait.levels.size === 0) {
    return {
      ...(Object.fromEntries(SLICE_KEYS.map((key) => [key, NO_MODEL_CALL])) as Record<SliceKey, Measure>),
      ...clientSlices(ledger, client),
    };
  }
  const painted = wait.levels.get('perceived')?.exact === true;
  const name = painted ? 'perceived' : client ? 'client' : 'servers';
  const { unseen, missing } = wait.levels.get(name) as Level;
  const slackMs = slackOf(wait, name);
  const unseenIn = (slice: SliceKey) => (unseen.includes(slice) ? slackMs : 0);

  // T4 lies inside the model call, so it cannot take more than the call leaves after its other parts.
  const call = wait.levels.get('modelCall');
  const elsewhere = ledger.filter(({ scope, slices }) => isWithin(scope, 'modelCall') && !slices.includes('T4'));
  const callCapMs = call ? call.minMs + (slackOf(wait, 'modelCall') ?? Infinity) - sumMs(elsewhere) : Infinity;
  const seesArrival = wait.levels.size > 2 || !call;
  return {
    ...clientSlices(ledger, client),
    T3: seesArrival
      ? sliceMeasure(
          'T3',
          ledger,
          built.application[0]?.missing ? null : unseenIn('T3'),
          missing,
          arrivalCapMs(built, ledger),
        )
      : ABSENT.application,
    T4: sliceMeasure('T4', ledger, unseenIn('T4'), missing, callCapMs),
    T5: sliceMeasure('T5', ledger, client ? unseenIn('T5') : null, client ? missing : MISSING.client),
    T6: painted ? sliceMeasure('T6', ledger, 0, '') : NO_PAINT,
  };
}
