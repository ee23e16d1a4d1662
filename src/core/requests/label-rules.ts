/** Which attributes may be labels. Only short, public values become one. */
import type { Config } from '../config/schema';
import { classOfKey, isLabelShaped, looksRandom, safeName } from '../privacy';
import type { AttributeValue } from '../store/types';
import { memoized } from '../text/memoized';

/** Standard keys that describe one exchange, not the traffic or the system. */
const NOT_A_LABEL =
  /^(https?|url|net|network|server|client|peer|rpc|telemetry|process|thread|otel|code|error|exception|log|span|ttft|har|asgi|ai|llm|gen_ai|mlflow|langfuse|langsmith|traceloop|logfire|openinference|vllm|triton|db|input|output|operation|resource|target_\w+|event_type|service\.name|model|cache[._](hit|status)|faas\.(coldstart|invocation_id|execution)|cold_start|component|module|guid)\b/;
const LABEL_ANYWAY = new Set([
  'gen_ai.prompt.name',
  'gen_ai.agent.name',
  'gen_ai.agent.version',
  'gen_ai.data_source.id',
  'gen_ai.environment',
  'ai.telemetry.functionId',
  'langfuse.environment',
  'langfuse.release',
  'langfuse.version',
  'langfuse.observation.prompt.name',
  'traceloop.workflow.name',
  'db.collection.name',
  'client.geo.country.iso_code',
  'client.region',
  'client.device',
  'client.platform',
  'client.version',
  'model.version',
  'experiment.arm',
]);
/** An id names one thing, unless it is a tenant's or a machine's. */
const IS_ID = /(^|[._-]|[a-z](?=I))(id|uuid|uid|guid)$/i;
const GROUP_ID =
  /tenant|org|team|workspace|project|host|instance|node|pod|index|model|region|zone|cluster|shard|worker/i;
const NUMERIC_LABEL = /version|shard|zone|tier|tenant|index$|top_k$|replica|arm|variant/i;

/** Nothing vouches for an `unproven` key, so its values must be single words that repeat. */
type LabelKind = 'never' | 'known' | 'unproven';

const kindOfKey = memoized((key): LabelKind => {
  if (LABEL_ANYWAY.has(key)) return 'known';
  if (key.startsWith('digest.')) return 'never';
  const keyClass = classOfKey(key);
  if (keyClass === 'secret' || keyClass === 'private' || NOT_A_LABEL.test(key) || !/^[\w.:/-]{1,64}$/.test(key))
    return 'never';
  if (key in Object.prototype || (IS_ID.test(key) && !GROUP_ID.test(key))) return 'never';
  return keyClass === 'unknown' ? 'unproven' : 'known';
});

export interface LabelKey {
  readonly key: string;
  readonly unproven: boolean;
  readonly takesNumbers: boolean;
}

export function labelKeyOf(key: string, { names: { attributes } }: Config): LabelKey | undefined {
  const meaning = Object.hasOwn(attributes, key) ? attributes[key] : undefined;
  const kind = meaning === undefined ? kindOfKey(key) : meaning === 'label' ? 'known' : 'never';
  if (kind === 'never') return undefined;
  return { key, unproven: kind === 'unproven', takesNumbers: meaning === 'label' || NUMERIC_LABEL.test(key) };
}

export function labelValueOf(
  { unproven, takesNumbers }: LabelKey,
  value: AttributeValue | undefined,
): string | undefined {
  if (typeof value === 'boolean') return String(value);
  const isAmount = typeof value === 'number' || (unproven && typeof value === 'string' && /^[\d.]+$/.test(value));
  if (isAmount) return takesNumbers ? String(value) : undefined;
  if (typeof value !== 'string') return undefined;
  const text = value[0] === '"' ? value.slice(1, -1) : value;
  if (!isLabelShaped(text)) return undefined;
  return !unproven || (text.length <= 32 && !text.includes(' ') && !looksRandom(text)) ? text : undefined;
}

/** A model's or a provider's name, which may be a path on the server that serves it. */
export const labelText = (text: string | undefined): string | undefined =>
  text !== undefined && isLabelShaped(text) ? safeName(text) : undefined;
