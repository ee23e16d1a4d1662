/** The labels that requests are grouped and filtered by. Only short, repeating, public values become one. */
import type { Config } from '../config/schema';
import { classOfKey, isLabelShaped, looksRandom, safeName } from '../privacy';
import type { Attributes, AttributeValue, Resource } from '../store/types';
import { memoized } from '../text/memoized';
import type { Rebuilt } from './rebuild';
import type { Node } from './tree/node';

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
]);
/** An id names one thing, unless it is a tenant's or a machine's. */
const IS_ID = /(^|[._-]|[a-z](?=I))(id|uuid|uid|guid)$/i;
const GROUP_ID =
  /tenant|org|team|workspace|project|host|instance|node|pod|index|model|region|zone|cluster|shard|worker/i;
const NUMERIC_LABEL = /version|shard|zone|tier|tenant|index$|top_k$|replica|arm|variant/i;

type LabelKind = 'never' | 'known' | 'unproven';

const kindOfKey = memoized((key): LabelKind => {
  if (LABEL_ANYWAY.has(key)) return 'known';
  const keyClass = classOfKey(key);
  if (keyClass === 'secret' || keyClass === 'private' || NOT_A_LABEL.test(key) || !/^[\w.:/-]{1,64}$/.test(key))
    return 'never';
  if (key in Object.prototype || (IS_ID.test(key) && !GROUP_ID.test(key))) return 'never';
  return keyClass === 'unknown' ? 'unproven' : 'known';
});

/** A key with more values than this groups nothing. */
const MOST_VALUES = 200;

export class Labeller {
  private readonly ofResource = new Map<Resource, [string, string][]>();
  /** Each key's values, until there are too many, and the number of requests that have it. */
  private readonly seen = new Map<string, { values: Set<string>; requests: number; unproven: boolean }>();

  constructor(private readonly config: Config) {}

  labelsOf(rebuilt: Rebuilt, own: Record<string, string | undefined>, steps: readonly Node[]): Record<string, string> {
    const labels: Record<string, string> = {};
    for (const key in own) if (own[key] !== undefined) labels[key] = own[key];
    const { application, chain } = rebuilt;
    const main = application[0] ?? rebuilt.answer?.call.node ?? chain[0]!;
    const add = (entries: readonly [string, string][], node: Node) => {
      for (const [key, value] of entries) {
        // Another service's host or version does not replace the application's, and must not hide behind it.
        const differs = node.service !== main.service && Object.hasOwn(labels, key) && labels[key] !== value;
        labels[differs ? `${node.service?.replace(/\s/g, '_') ?? 'client'}.${key}` : key] ??= value;
      }
    };
    const nodes = new Set([main, ...application, ...chain, ...steps]);
    for (const node of nodes) if (!node.missing) add(this.entriesOf(node.span), node);
    const resources = new Set<Resource>();
    for (const node of nodes) {
      if (!resources.has(node.span.resource)) add(this.entriesOfResource(node.span.resource), node);
      resources.add(node.span.resource);
    }
    for (const key in labels) this.count(key, labels[key]!, !(key in own) && this.kindOf(key) === 'unproven');
    return labels;
  }

  /** Only the whole set shows which keys have few values. A key that nothing vouches for must also repeat them. */
  prune(allLabels: Iterable<Record<string, string>>): void {
    const dropped = [...this.seen].flatMap(([key, { values, requests, unproven }]) => {
      const repeats = requests >= 2 * values.size && requests >= 4;
      const isFew = values.size <= MOST_VALUES && (repeats || (!unproven && values.size <= 20));
      return isFew || key === 'route' ? [] : [key];
    });
    if (dropped.length > 0) for (const labels of allLabels) for (const key of dropped) delete labels[key];
  }

  private count(key: string, value: string, unproven: boolean): void {
    const entry = this.seen.get(key) ?? { values: new Set(), requests: 0, unproven };
    this.seen.set(key, entry);
    entry.requests++;
    if (entry.values.size <= MOST_VALUES) entry.values.add(value);
  }

  private kindOf(key: string): LabelKind {
    const { attributes } = this.config.names;
    if (!Object.hasOwn(attributes, key)) return kindOfKey(key);
    return attributes[key] === 'label' ? 'known' : 'never';
  }

  private entriesOf(attributes: Attributes): [string, string][] {
    const entries: [string, string][] = [];
    for (const [key, value] of attributes.entries()) {
      const kind = this.kindOf(key);
      const text = kind === 'never' ? undefined : this.textOf(key, value, kind);
      if (text !== undefined) entries.push([key, text]);
    }
    return entries;
  }

  private textOf(key: string, value: AttributeValue, kind: LabelKind): string | undefined {
    if (typeof value === 'boolean') return String(value);
    const isChosen = Object.hasOwn(this.config.names.attributes, key);
    const isAmount = typeof value === 'number' || (kind === 'unproven' && /^[\d.]+$/.test(String(value)));
    if (isAmount) return isChosen || NUMERIC_LABEL.test(key) ? String(value) : undefined;
    if (typeof value !== 'string') return undefined;
    const text = value.startsWith('"') ? value.slice(1, -1) : value;
    if (!isLabelShaped(text)) return undefined;
    return kind === 'known' || (text.length <= 32 && !text.includes(' ') && !looksRandom(text)) ? text : undefined;
  }

  private entriesOfResource(resource: Resource): [string, string][] {
    if (!this.ofResource.has(resource)) this.ofResource.set(resource, this.entriesOf(resource));
    return this.ofResource.get(resource)!;
  }
}

/** A model's or a provider's name, which may be a path on the server that serves it. */
export const labelText = (text: string | undefined): string | undefined =>
  text !== undefined && isLabelShaped(text) ? safeName(text) : undefined;
