/** The scopes, read off a finished wait. */
import { bounded, measured, unknown, type Measure } from '../../model/measure';
import type { FirstTokenScope } from '../../model/request';
import { MISSING } from './segment-names';
import type { Wait } from './wait';

const ABSENT: Record<FirstTokenScope, Measure> = {
  perceived: unknown(MISSING.keyPress),
  client: unknown(MISSING.client),
  application: unknown(MISSING.server),
  modelCall: unknown(MISSING.modelSpan),
  engine: unknown(MISSING.engine),
};
export const NO_MODEL_CALL = unknown(MISSING.noModelCall);

export function scopeMeasure(wait: Wait, scope: FirstTokenScope, level = wait.at(scope)): Measure {
  if (!level) return ABSENT[scope];
  if (level.exact) return measured(level.minMs, level.evidence);
  const slackMs = wait.slackMs(level);
  return bounded(
    level.minMs,
    slackMs === null ? null : level.minMs + slackMs,
    level.evidence || undefined,
    level.missing,
  );
}
