/** The one table of what an attribute's or a label's key means. `names.attributes` in `ttft-lens.json` overrules it. */
import { declaresLabel, LABEL_ROLES, type Config, type LabelRole } from '../config/schema';
import { memoized } from '../text/memoized';
import { classOfKey } from './key-classes';
import { patternOf, wordsOf } from './key-words';

/** What a key is about, for the rules that look for one kind of label. */
export type Topic = 'cache' | 'prompt' | 'index' | 'model' | 'provider' | 'version' | 'instance' | 'region' | 'device';

export interface KeyMeaning {
  /** Null where nothing is known of the key. */
  readonly role: LabelRole | null;
  readonly topic: Topic | null;
  /** Its numbers name things, such as a shard, and are not amounts. */
  readonly hasNumericNames: boolean;
  /** Under a key such as `cache.miss`, `true` is a miss and not a hit. */
  readonly namesMiss: boolean;
}

interface Row extends Partial<KeyMeaning> {
  /** As `patternOf` takes them. */
  readonly words: string;
}

/** The first row that matches gives the role, and the first with a topic gives that: `model.version` is a release. */
const TABLE: readonly Row[] = [
  // What happened to a request. Rules read these as mechanisms, so only keys known to be outcomes belong here.
  { role: 'outcome', topic: 'cache', words: '=cache, cached, cache hit, cache miss, cache status, cache result' },
  {
    role: 'outcome',
    words: `=connection, =status, =error, outcome, reused, cold start, coldstart, retries, retry count, resend count,
      attempt, finish reason, stop reason, status code, response status, error type, error code, exception,
      fallback used, used fallback`,
  },
  // What a team changes on purpose.
  { role: 'release', topic: 'prompt', words: 'template, prompt name' },
  { role: 'release', topic: 'index', words: 'index' },
  { role: 'release', topic: 'model', words: 'model version' },
  { role: 'release', topic: 'version', words: 'version, ver' },
  { role: 'release', words: 'variant, arm, top k', hasNumericNames: true },
  {
    role: 'release',
    words: 'release, build, commit, sha, rev, revision, experiment, flag, canary, rollout, config, image',
  },
  // What served it.
  { role: 'place', topic: 'instance', words: 'host, hostname, pod, instance, container, replica' },
  { role: 'place', words: 'node, replicaset, worker, shard, process' },
  // Who asked for what.
  { role: 'traffic', topic: 'model', words: 'model' },
  {
    role: 'traffic',
    words: 'route, endpoint, class, tenant, customer, org, organization, workspace, tier, plan, intent, task',
  },
  // What a load generator was set to.
  { role: 'traffic', words: '=load' },
  { role: 'place', words: '=run' },
  { role: 'place', topic: 'region', words: 'region, geo, country, edge' },
  { topic: 'device', words: 'device, browser' },
  { topic: 'index', words: 'collection' },
  { topic: 'prompt', words: 'prompt' },
  { topic: 'provider', words: 'provider, gen ai system, llm system' },
  { topic: 'cache', words: 'cache' },
  { words: 'miss, missed', namesMiss: true },
  { words: 'version, shard, zone, tier, tenant, index, replica', hasNumericNames: true },
];

/** An id of one of these is shared by many requests. Any other id names a single thing, and groups nothing. */
const GROUPS = `tenant, org, organization, team, workspace, project, host, instance, node, pod, index, model, region, zone,
  cluster, shard, worker`;

const ROWS = TABLE.map((row) => ({ ...row, pattern: patternOf(row.words) }));
const GROUP = patternOf(GROUPS);

const builtInMeaning = memoized((key): KeyMeaning => {
  const words = wordsOf(key);
  const rows = ROWS.filter(({ pattern }) => pattern.test(words));
  const isId = /\b(id|uuid|uid|guid)$/.test(words) && !GROUP.test(words);
  return {
    role: isId ? 'id' : (rows.find(({ role }) => role)?.role ?? null),
    topic: rows.find(({ topic }) => topic)?.topic ?? null,
    hasNumericNames: rows.some((row) => row.hasNumericNames),
    namesMiss: rows.some((row) => row.namesMiss),
  };
});

/** What `ttft-lens.json` says of a key. Another service's label has that service's name in front, and means the same. */
function declaredMeaning(key: string, { names: { attributes } }: Config) {
  const declared = Object.hasOwn(attributes, key) ? key : key.slice(key.indexOf('.') + 1);
  return Object.hasOwn(attributes, declared) ? attributes[declared] : undefined;
}

export function meaningOf(key: string, config: Config): KeyMeaning {
  const declared = declaredMeaning(key, config);
  const builtIn = builtInMeaning(key);
  const role = LABEL_ROLES.find((name) => name === declared);
  if (role) return { ...builtIn, role, hasNumericNames: true };
  if (declared !== 'label') return builtIn;
  return { ...builtIn, role: builtIn.role === 'id' ? null : builtIn.role, hasNumericNames: true };
}

/** Standard keys that describe one exchange, not the traffic or the system. */
const EXCHANGE_KEY =
  /^(digest\.|(https?|url|net|network|server|client|peer|rpc|telemetry|process|thread|otel|code|error|exception|log|span|ttft|har|asgi|ai|llm|gen_ai|mlflow|langfuse|langsmith|traceloop|logfire|openinference|vllm|triton|db|input|output|operation|resource|target_\w+|event_type|service\.name|model|cache[._](hit|status)|faas\.(coldstart|invocation_id|execution)|cold_start|component|module|guid)\b)/;

/** Those among them that do describe the traffic or the system. */
const STANDARD_LABELS = new Set([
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

/** Nothing vouches for an `unproven` key, so its values must be single words that repeat. */
export type Eligibility = 'never' | 'known' | 'unproven';

/** Whether an attribute may become a label. */
export function eligibilityOf(key: string, config: Config): Eligibility {
  const { attributes } = config.names;
  if (Object.hasOwn(attributes, key)) return declaresLabel(attributes[key]) ? 'known' : 'never';
  if (STANDARD_LABELS.has(key)) return 'known';
  const keyClass = classOfKey(key);
  const isUsable = /^[\w.:/-]{1,64}$/.test(key) && !(key in Object.prototype) && !EXCHANGE_KEY.test(key);
  if (!isUsable || keyClass === 'secret' || keyClass === 'private' || builtInMeaning(key).role === 'id') return 'never';
  return keyClass === 'unknown' ? 'unproven' : 'known';
}

/** Whether the table or the team vouches for a label's key, so that its text may go into what is made to be shared. */
export function isKnownKey(key: string, config: Config): boolean {
  if (declaresLabel(declaredMeaning(key, config)) || key === 'service' || STANDARD_LABELS.has(key)) return true;
  const { role, topic } = builtInMeaning(key);
  return role !== null || topic !== null || classOfKey(key) === 'dimension';
}

/** Whether a key belongs to a standard namespace: any span of its kind has it, so its mere presence tells nothing. */
export const isStandardKey = (key: string): boolean =>
  /(^|\.)(gen_ai|llm|ai|http|url|server|net|network|db|rpc|code|openinference|telemetry|k8s|host|container|process|service|deployment|cloud|os)\./.test(
    key,
  );
