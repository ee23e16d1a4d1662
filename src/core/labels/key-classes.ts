/** The table's other half: what a key's values may give away. Applications add keys of their own, so the default is no. */
import { memoized } from '../text/memoized';
import { patternOf, wordsOf } from './key-words';

/** Whatever follows these, the value belongs to a user or a caller. */
const PRIVATE_PREFIX =
  /^(ai\.(telemetry\.metadata|settings\.context|request\.headers)|(langsmith\.|langfuse\.\w+\.)?metadata|traceloop\.association|baggage|enduser|retrieval\.documents|reranker\.\w+_documents|llm\.(input|output)_messages|gen_ai\.(prompt|completion)\.\d|db\.(query|search)\.(result|parameter))\b/;

/** Each is a pattern of words. A key with one is secret, however it ends. */
const CREDENTIALS = patternOf(`\\w*(secret|password|passwd|passphrase|passcode|credential|cookie)\\w*, pwd, pass,
  authorization, bearer, jwt, sig, signature, key, (api|access|private|secret|license|signing)key,
  (access|auth|refresh|id|api|session|bearer|csrf|xsrf|reset|oauth|bot|security|push) ?token,
  pin, pincode, otp, totp, mfa, nonce, salt, cvv, cvc, dsn, (auth|access|verification|recovery|invite|security) ?code`);
const PERSONAL_DATA = patternOf(`e ?mail\\w*, \\w*phone\\w*, mobile number, msisdn, ssn, iban, card, passport, tax id,
  dob, birth\\w*, salary, ip, lat, lon, lng, latitude, longitude, street, (zip|post|postal) ?code,
  (first|last|given|family|full|middle|sur|fore|nick|display|maiden|legal|real|screen) ?name, [fl]name`);

/** Someone, or what is theirs alone. A key with one is secret, unless its end only describes them. */
const PEOPLE = [
  patternOf(`username, customer, account, session, conversation, thread, visitor, person, patient, employee, member, login,
    owner, author, creator, editor, recipient, receiver, sender, assignee, reporter, request[eo]r, approver, reviewer,
    buyer, seller, payer, payee, subscriber, contact, student, teacher, doctor, guest, candidate, applicant, principal,
    actor, manager, handle, upn, cc, bcc`),
  // `users` is a count. Whatever was done by someone names them, but a request is served by a machine.
  /\buser\b|\b(?!served|handled|routed|cached|limited|grouped|sorted|ordered)(\w+(ed|en)|sent|made|paid) ?by\b|\bassigned ?to\b/,
];

const CONTENT = patternOf(`prompt, query, question, text, content, message, body, input, output, answer, completion,
  response, result, value, args, arguments, parameters, params, statement, url, uri, target, header, document, embedding,
  instructions, template, variables, description, comment, note, title, subject, summary, search, keyword, filter, data,
  payload, stacktrace, address, token, chunk, msg, command, line, file, filename, reasoning`);

/** A key that ends so describes the thing and does not hold it. */
const DESCRIBES =
  /\b(version|model|count|length|size|type|kind|class|category|tier|plan|segment|mode|status|code|method|reasons?|region|country|locale|language|stream|ms)$/;

const DIMENSION = patternOf(`region, zone, country, locale, datacenter, dc, pop, cluster, namespace, pod, node, host,
  hostname, instance, replica, shard, pool, device, platform, os, browser, tenant, version, release, build, revision,
  environment, env, model, provider, route, index, collection, cache, tier, plan, class, variant, arm, experiment,
  feature, flag, channel`);

/** Standard namespaces whose remaining keys hold names of things. */
const STANDARD =
  /^(service|telemetry|otel|deployment|cloud|k8s|container|host|os|faas|code|rpc|messaging|db|http|network|net|server|url|gen_ai|llm|ai|openinference|langfuse|langsmith|mlflow|traceloop|asgi|har|error|exception|log|span|ttft|component|event_type)\b/;

export const PUBLIC_KEYS = new Set([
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
  // One token may be a credential, but tokens are what a model counts.
  const words = wordsOf(key)
    .trim()
    .replace(/\btokens\b/g, 'count');
  const isCredential = CREDENTIALS.test(words);
  if (PRIVATE_PREFIX.test(key) || /\.headers?\b/.test(key) || isCredential || PERSONAL_DATA.test(words))
    return 'secret';
  if (!DESCRIBES.test(words)) {
    if (PEOPLE.some((pattern) => pattern.test(words))) return 'secret';
    if (CONTENT.test(words)) return 'private';
  }
  if (DIMENSION.test(words)) return 'dimension';
  return STANDARD.test(key) ? 'standard' : 'unknown';
});
