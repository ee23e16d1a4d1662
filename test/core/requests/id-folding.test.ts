import { expect, it } from 'vitest';
import { timelineOf } from '../../../src/core/requests';
import { seededRandom } from '../../../src/core/stats/random';
import { chat, open, otlp, server, span } from '../traces';
import { traceIdOf } from './shapes';

const random = seededRandom(17);
const idOf = (length, letters = 'abcdefghijklmnopqrstuvwxyz0123456789') =>
  Array.from({ length }, () => letters[Math.floor(random() * letters.length)]).join('');

/** `namesOf` gives each request's path and its one step. */
function setOf(count, namesOf) {
  const texts = Array.from({ length: count }, (_, at) => {
    const [path, step] = namesOf(at);
    const attributes = { 'http.request.method': 'POST', 'url.path': path };
    return otlp(server('POST', 0, 900, { attributes }, [span(step, 50, 400), chat(400, 900)]), traceIdOf(at + 1));
  });
  return open(texts.join('\n'));
}
const distinct = (values) => [...new Set(values)];
const routesOf = ({ requests }) => distinct(requests.flatMap(({ name, labels }) => [name, labels.route]));
const stepsOf = ({ requests }) => distinct(requests.flatMap((request) => request.ledger().map(({ label }) => label)));

it('folds short random ids in routes and in steps', () => {
  const set = setOf(60, () => [`/chat/${idOf(5)}/ask`, `load_history ${idOf(4, '0123456789abcdef')}`]);
  expect(routesOf(set)).toEqual(['POST /chat/{id}/ask', '/chat/{id}/ask']);
  expect(stepsOf(set)).toEqual(['before load_history {id}', 'load_history {id}']);
  expect(timelineOf(set, set.requests[0]).rows[1].label).toBe('load_history {id}');
});

it('folds two ids in one name, and one that comes again with each turn', () => {
  expect(stepsOf(setOf(20, (at) => ['/ask', `fetch user-u${at}x doc_${at}f`]))[1]).toBe('fetch user-{id} doc_{id}');
  expect(stepsOf(setOf(200, (at) => ['/ask', `history c${at % 40}`]))[1]).toBe('history {id}');
});

it('keeps names that repeat, and a few words that do not', () => {
  expect(stepsOf(setOf(120, (at) => ['/ask', `shard ${at % 12}`]))).toHaveLength(24);
  const words = ['users', 'orders', 'items', 'carts', 'plans', 'teams', 'notes', 'files', 'tags', 'jobs'];
  expect(routesOf(setOf(10, (at) => [`/api/${words[at]}`, 'load']))).toHaveLength(20);
});
