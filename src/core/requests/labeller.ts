/** The labels that requests are grouped and filtered by. Requests with the same labels share one object. */
import type { IdFolding } from './id-folding';
import { meaningOf, type Topic } from '../labels/meanings';
import type { Config } from '../config/schema';
import { cached } from '../lists';
import { SignatureTable } from '../store/signature-table';
import type { Attributes, AttributeValue, Span, SpanShape } from '../store/types';
import type { AnswerFacts } from './answer-facts';
import { labelKeyOf, labelText, labelValueOf, type LabelKey } from '../labels/values';
import type { RunLabels } from './load-test';
import type { Rebuilt } from './rebuild';
import type { Node } from './tree/node';

/** A key with more values than this groups nothing. */
const MOST_VALUES = 200;
/** Labels come from a request's first spans and steps. An agent's hundredth tool call adds none. */
const MOST_SPANS = 40;
/** A known key stays a label with up to this many values, even where they do not repeat. */
const FEW_VALUES = 20;
/** Values repeat if a key is on this many requests, and on twice as many as it has values. */
const FEWEST_REQUESTS = 4;
/** Searching a longer ledger for each span would be quadratic. */
const LONGEST_LEDGER_SEARCHED = 100;
/** Another service has its own value for these, even where it happens to equal the application's. */
const IDENTITY_TOPICS: readonly (Topic | null)[] = ['instance', 'version'];

/** The files name no route. One for all tools lets their runs be compared. */
const LOAD_TEST_ROUTE = 'load-test';

const OWN_KEYS = [
  'route',
  'service',
  'model',
  'provider',
  'prompt.template_version',
  'connection',
  'cache',
  'load',
  'run',
];

function ownValues(
  { client, tree: { route, nodes } }: Rebuilt,
  main: Node,
  about: AnswerFacts,
  ofRun: RunLabels | undefined,
): (string | undefined)[] {
  const cacheHit = main.facts.cacheHit ?? nodes.find(({ facts }) => facts.cacheHit !== undefined)?.facts.cacheHit;
  return [
    ofRun ? LOAD_TEST_ROUTE : route,
    main.service ?? undefined,
    ofRun?.model ?? labelText(about.model),
    labelText(about.provider),
    labelText(about.promptVersion),
    client?.connection ? (client.connection.reused ? 'reused' : 'new') : undefined,
    cacheHit === undefined ? undefined : cacheHit ? 'hit' : 'miss',
    ofRun?.load,
    ofRun?.run,
  ];
}

/** The spans that may say why the request took what it did: those above the call, its steps, and what they called. */
function labelSourceSpans({ application, chain, ledger, tree: { nodes } }: Rebuilt, main: Node): Node[] {
  const sources = [main];
  for (const node of application) addSource(sources, node);
  for (const node of chain) addSource(sources, node);
  for (const node of nodes)
    if (node.facts.step !== undefined || node.remote ? node.awaited : isInLedger(node, ledger))
      addSource(sources, node);
  return sources;
}

function addSource(sources: Node[], node: Node): void {
  if (sources.length < MOST_SPANS && !sources.includes(node)) sources.push(node);
}

function isInLedger({ span }: Node, ledger: Rebuilt['ledger']): boolean {
  if (ledger.length <= LONGEST_LEDGER_SEARCHED) for (const { row } of ledger) if (row === span.row) return true;
  return false;
}

/** The labels of some requests. */
interface LabelSet {
  readonly found: Readonly<Record<string, string>>;
  /** Those that the whole set shows to be labels. The requests hold this object, and `prune` fills it. */
  readonly labels: Record<string, string>;
  /** What had been decided when it was filled. */
  filledFor?: string;
  requests: number;
}

/** A key, with the number of each value that has made a label. */
interface NumberedKey extends LabelKey {
  readonly numbers: Map<AttributeValue | undefined, number>;
}

export class Labeller {
  /** By the numbers of all that the labels were made from. */
  private readonly bySignature = new SignatureTable<LabelSet>();
  private readonly labelSets = new Map<object, LabelSet>();
  private readonly numbers = new Map<unknown, number>();
  private numberCount = 0;
  private readonly keys = new Map<string, NumberedKey | null>();
  private keysOfShape = new WeakMap<SpanShape, NumberedKey[]>();
  /** Each key's values, until there are too many. */
  private readonly seen = new Map<string, { values: Set<string>; unproven: boolean }>();
  private readonly tooMany = new Set<string>();

  constructor(private readonly config: Config) {}

  labelsOf(rebuilt: Rebuilt, main: Node, about: AnswerFacts, ofRun?: RunLabels): Readonly<Record<string, string>> {
    const { bySignature } = this;
    const own = ownValues(rebuilt, main, about, ofRun);
    const nodes = labelSourceSpans(rebuilt, main);
    bySignature.begin();
    for (const value of own) bySignature.add(value === undefined ? 0 : this.numberOf(value));
    let previous: Node | undefined;
    for (const node of nodes) {
      const { span, service } = node;
      if (span.resource !== previous?.span.resource) bySignature.add(this.numberOf(span.resource));
      if (service !== previous?.service) bySignature.add(this.numberOf(service));
      if (!node.missing && span.shape.keys.length > 0) this.addValues(span);
      previous = node;
    }
    let labelSet = bySignature.find();
    if (!labelSet) {
      labelSet = bySignature.keep({ found: this.collect(own, nodes), labels: {}, requests: 0 });
      this.labelSets.set(labelSet.labels, labelSet);
    }
    labelSet.requests++;
    return labelSet.labels;
  }

  /** For a request that is being rebuilt. */
  release(labels: object): void {
    this.labelSets.get(labels)!.requests--;
  }

  /** Only the whole set shows which keys have few values, and whether those repeat. */
  prune(folding: IdFolding): void {
    const counts = new Map<string, number>();
    for (const { found, requests } of this.labelSets.values())
      for (const key in found) counts.set(key, (counts.get(key) ?? 0) + requests);
    const kept = new Set<string>();
    for (const [key, { values, unproven }] of this.seen) {
      const repeats = counts.get(key)! >= Math.max(FEWEST_REQUESTS, 2 * values.size);
      const isFew = ![...this.tooMany].some((many) => key === many || key.endsWith(`.${many}`));
      if (key === 'route' || (isFew && (repeats || (!unproven && values.size <= FEW_VALUES)))) kept.add(key);
    }
    const decided = [folding.idCount, ...kept].join();
    for (const labelSet of this.labelSets.values()) {
      const { found, labels, filledFor } = labelSet;
      if (filledFor === decided) continue;
      for (const key in labels) delete labels[key];
      for (const key in found)
        if (kept.has(key)) labels[key] = key === 'route' ? folding.fold(found[key]!) : found[key]!;
      labelSet.filledFor = decided;
    }
  }

  private numberOf(thing: unknown): number {
    let number = this.numbers.get(thing);
    if (number === undefined) this.numbers.set(thing, (number = ++this.numberCount));
    return number;
  }

  private addValues(span: Span): void {
    for (const key of this.keysOf(span.shape)) {
      const value = span.get(key.key);
      let number = key.numbers.get(value);
      if (number === undefined && labelValueOf(key, value) !== undefined)
        key.numbers.set(value, (number = ++this.numberCount));
      if (number !== undefined) this.bySignature.add(number);
    }
  }

  private keysOf(shape: SpanShape): NumberedKey[] {
    return this.keysOfShape.get(shape) ?? cached(this.keysOfShape, shape, ({ keys }) => this.usable(keys));
  }

  private usable(keys: readonly string[]): NumberedKey[] {
    const numbered = (name: string): NumberedKey | null => {
      const key = labelKeyOf(name, this.config);
      return key ? { ...key, numbers: new Map() } : null;
    };
    return keys.flatMap((key) => (this.tooMany.has(key) ? [] : (cached(this.keys, key, numbered) ?? [])));
  }

  private collect(own: readonly (string | undefined)[], nodes: readonly Node[]): Record<string, string> {
    const labels: Record<string, string> = {};
    const put = (name: string, value: string | undefined, source: Pick<LabelKey, 'key' | 'unproven'>) => {
      if (value === undefined || Object.hasOwn(labels, name)) return;
      labels[name] = value;
      const { values } = cached(this.seen, name, () => ({ values: new Set<string>(), unproven: source.unproven }));
      if (values.size <= MOST_VALUES) values.add(value);
      if (values.size <= MOST_VALUES || this.tooMany.has(source.key)) return;
      this.tooMany.add(source.key);
      this.keysOfShape = new WeakMap();
    };
    const add = ({ service }: Node, attributes: Attributes, keys: readonly LabelKey[]) => {
      for (const source of keys) {
        const [{ key }, value] = [source, labelValueOf(source, attributes.get(source.key))];
        // Another service's host or version does not replace the application's, and must not hide behind it.
        const isOthers =
          service !== nodes[0]!.service &&
          Object.hasOwn(labels, key) &&
          (labels[key] !== value || IDENTITY_TOPICS.includes(meaningOf(key, this.config).topic));
        put(isOthers ? `${service?.replace(/\s/g, '_') ?? 'client'}.${key}` : key, value, source);
      }
    };
    OWN_KEYS.forEach((key, at) => put(key, own[at], { key, unproven: false }));
    for (const node of nodes) if (!node.missing) add(node, node.span, this.keysOf(node.span.shape));
    for (const [resource, node] of new Map(nodes.map((one) => [one.span.resource, one]))) {
      add(node, resource, this.usable(Array.from(resource.entries(), ([key]) => key)));
    }
    return labels;
  }
}
