/** Which attribute values may be shown. Applications add keys of their own, so the default is no. */
import { declaresLabel, type Config } from '../config/schema';
import type { AttributeValue } from '../store/types';
import { memoized } from '../text/memoized';
import { LONGEST_LABEL } from './names';
import { isSecretShaped, looksRandom } from './secrets';

const wordsOf = (key: string) =>
  ` ${key
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .replace(/[^a-z0-9]+/gi, ' ')
    .toLowerCase()} `;
const anyOf = (words: string) => new RegExp(` (${words.trim().split(/\s+/).join('|')}) `);

/** Whatever follows these, the value belongs to a user or a caller. */
const PRIVATE_PREFIX =
  /^(ai\.(telemetry\.metadata|settings\.context|request\.headers)|(langsmith\.|langfuse\.\w+\.)?metadata|traceloop\.association|baggage|enduser|retrieval\.documents|reranker\.\w+_documents|llm\.(input|output)_messages|gen_ai\.(prompt|completion)\.\d|db\.(query|search)\.(result|parameter))\b/;
const CREDENTIAL = anyOf(`secret password passwd pwd credentials? authorization cookies? key apikey signature sig jwt
  bearer email phone ssn iban card dob birth\\w* salary ip lat lon latitude longitude`);
const PERSON = anyOf(
  'user username customer account session conversation thread visitor person patient employee member',
);
const CONTENT = anyOf(`prompts? query question text content messages? body input inputs output outputs answer completion
  response result results value values args arguments parameters params statement url uri target headers? document documents
  embeddings? instructions template variables description comment notes? title subject summary search keywords? filter data
  payload stacktrace address token chunk msg command line file filename reasoning`);
/** A key that ends so describes the thing and does not hold it. */
const DESCRIBES =
  / (version|model|count|tokens|length|size|type|kind|class|category|tier|plan|segment|mode|status|code|method|reasons?|region|country|locale|language|stream|ms) $/;
const DIMENSION =
  anyOf(`region zone country locale datacenter dc pop cluster namespace pod node host hostname instance replica
  shard pool device platform os browser tenant version release build revision environment env model provider route index
  collection cache tier plan class variant arm experiment feature flag channel`);
/** Standard namespaces whose remaining keys hold names of things. */
const STANDARD =
  /^(service|telemetry|otel|deployment|cloud|k8s|container|host|os|faas|code|rpc|messaging|db|http|network|net|server|url|gen_ai|llm|ai|openinference|langfuse|langsmith|mlflow|traceloop|asgi|har|error|exception|log|span|ttft|component|event_type)\b/;

const PUBLIC_KEYS = new Set([
  'server.address',
  'gen_ai.prompt.name',
  'gen_ai.response.id',
  'code.file.path',
  'code.line.number',
  'url.scheme',
  'har.message.name',
  'ai.toolCall.name',
  'langfuse.observation.prompt.name',
  'http.request.header.content-type',
  'http.response.header.content-type',
  'http.response.header.content-encoding',
  'http.response.header.transfer-encoding',
]);

export type KeyClass = 'secret' | 'private' | 'dimension' | 'standard' | 'unknown';

export const classOfKey = memoized((key): KeyClass => {
  if (PUBLIC_KEYS.has(key)) return 'standard';
  const words = wordsOf(key);
  if (PRIVATE_PREFIX.test(key) || /\.headers?\b/.test(key) || CREDENTIAL.test(words)) return 'secret';
  if (!DESCRIBES.test(words)) {
    if (PERSON.test(words)) return 'secret';
    if (CONTENT.test(words)) return 'private';
  }
  if (DIMENSION.test(words)) return 'dimension';
  return STANDARD.test(key) ? 'standard' : 'unknown';
});

/** Short, on one line, at most a few words, and not shaped like a secret. */
export const isLabelShaped = memoized(
  (text) =>
    text.length <= LONGEST_LABEL &&
    /^[\p{L}\p{N}_.:/@+#()[\]{}-]+( [\p{L}\p{N}_.()+-]+){0,2}$/u.test(text) &&
    !isSecretShaped(text),
);

/** Whether a value may be on screen before a click. */
export function isPublic(key: string, value: AttributeValue, config?: Config): boolean {
  const meaning = config && Object.hasOwn(config.names.attributes, key) ? config.names.attributes[key] : undefined;
  const keyClass = declaresLabel(meaning) ? 'dimension' : classOfKey(key);
  if (meaning === 'private' || keyClass === 'secret') return false;
  if (typeof value === 'object') {
    return !('long' in value) && keyClass !== 'private' && value.every((item) => isPublic(key, item, config));
  }
  if (typeof value !== 'string' || value === '') return true;
  if (keyClass === 'private') return false;
  if (keyClass === 'unknown') return /^-?\d{1,9}(\.\d+)?$/.test(value);
  if (PUBLIC_KEYS.has(key)) return !isSecretShaped(value);
  const text = value.replace(/^"(.*)"$/, '$1');
  return isLabelShaped(text) && (keyClass === 'dimension' || !looksRandom(text));
}
