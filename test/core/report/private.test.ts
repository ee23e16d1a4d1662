import { describe, expect, it } from 'vitest';
import { compare, splitBy } from '../../../src/core/compare';
import { sideNames } from '../../../src/core/compare/names';
import { applyFilter, parseFilter } from '../../../src/core/filter';
import { classOfKey } from '../../../src/core/labels/key-classes';
import { labelText } from '../../../src/core/labels/values';
import { safeName } from '../../../src/core/privacy';
import { renderReport } from '../../../src/core/report';
import { renderComparison } from '../../../src/core/report/comparison-report';
import { setEvidence } from '../../../src/core/report/evidence';
import { shareable } from '../../../src/core/requests/shareable';
import { fileName } from '../../../src/core/views/problems';
import { chat, open, otlp, server, span } from '../traces';

it.each(
  `last_name app.lastName app.surname created_by doc.approvedBy login mail.recipient ticket.assignee repo.owner
  app.accesstoken app.refresh_token app.pin pin_code app.otp clientsecret shipping.zip_code`.split(/\s+/),
)('%s names a person or a credential', (key) => expect(classOfKey(key)).toBe('secret'));

it.each('served_by login.method user.tier gen_ai.usage.input_tokens active_users service.version'.split(' '))(
  '%s does not',
  (key) => expect(classOfKey(key)).not.toBe('secret'),
);

it.each([
  ["/* app */ SELECT * FROM people WHERE name = 'Okafor'", 'SELECT people'],
  ['-- why\nselect id from "shop"."orders" where note = \'it\\\'s from Okafor\'', 'SELECT shop.orders'],
  ['SELECT 1 FROM t WHERE name IN ("Okafor")', 'SELECT t'],
  ["SELECT 'sent from Okafor'", 'SELECT'],
  ["CALL find_user('Okafor')", 'CALL find_user'],
  ["exec sp_login 'Okafor'", 'EXEC sp_login'],
  ["pg.query:INSERT INTO users (name) VALUES ('Okafor')", 'pg.query:INSERT users'],
  ['update users set name = $$Okafor$$', 'UPDATE users'],
  ['users.find({"name": "Okafor"})', 'users.find'],
  ['SELECT 1 /* for Okafor */', 'SELECT'],
  ['HGET profile:okafor name', 'HGET'],
  [
    'POST https://hooks.example/services/T0AB/B0CD/abcdefghijklmnopqrstuvwx',
    'POST https://hooks.example/services/{id}/{id}/{id}',
  ],
  ['POST /notify/xKqTzPwLmNbVcRtYuHjGfDsA', 'POST /notify/{id}'],
  ['chat /home/okafor/models/small', 'chat ~/models/small'],
  ['load C:\\Users\\Jo Okafor\\small.gguf', 'load ~\\small.gguf'],
])('prints %s as %s', (name, shown) => expect(safeName(name)).toBe(shown));

it.each([
  'SELECT shop.orders',
  'DELETE /items/{id} http send',
  'create agent mode=fast',
  'select tool from list',
  'update profile (async)',
  "call tool 'search'",
  'execute_tool search',
  'POST /webhooks/stripe',
  'GET /home/feed/new',
  'GET /getUserProfileWithAllOrders',
  'GET localhost:8080',
])('leaves the name %s alone', (name) => expect(safeName(name)).toBe(name));

it("keeps a home folder out of a model's name, and an address out of a file's", () => {
  expect(labelText('/Users/okafor/models/small')).toBe('~/models/small');
  const names = [
    fileName('/a/jo@okafor.example.har'),
    sideNames({ before: 'jo@okafor.example/a.har', after: '/home/okafor/a.har' }),
  ];
  expect(JSON.stringify(names)).not.toMatch(/okafor/);
});

/** Retrieval is slow for one value in four. */
const traces = Array.from({ length: 80 }, (_, at) => {
  const [topic, searchMs] = at % 4 === 0 ? ['divorce', 900 + at] : ['recipes', 50 + at];
  const attributes = { 'http.route': '/projects/falcon', 'app.topic': topic, 'app.region': 'north' };
  const model = {
    attributes: { 'gen_ai.request.model': 'heron-7' },
    firstContentMs: searchMs + 300,
    name: 'chat heron-7',
  };
  const steps = [span('retrieve from vault', 0, searchMs), chat(searchMs, 2000, model)];
  return otlp(
    server('POST /projects/falcon', 0, 2000, { attributes, service: 'osprey', skewMs: 5000 * at }, steps),
    String(at + 1).padStart(32, 'a'),
  );
});
const reportOf = (format, set, options) => [...renderReport(format, set, options)].join('');

describe('a key that the table does not know', () => {
  const set = open(traces);
  const view = shareable(set);
  const standIn = view.requests[0].labels['app.topic'];
  const countOf = ({ requests }, filter) => applyFilter(requests, parseFilter(filter)).length;

  it('has its text in the text output, and a stand-in and a way to reveal it in what is shared', () => {
    expect(reportOf('text', set)).toContain('divorce');
    const options = { groupBy: 'app.topic', filterText: 'app.topic != recipes' };
    const compared = compare(splitBy(view, 'app.topic', { before: 'recipes', after: standIn }));
    for (const text of [
      reportOf('markdown', view, options),
      reportOf('html', view, options),
      setEvidence(view, {}),
      renderComparison('markdown', compared, options.filterText),
    ]) {
      expect(text).not.toMatch(/divorce|recipes/);
      expect(text).toContain(standIn);
      expect(text).toContain('under names');
    }
    expect(view.requests[0].labels['app.region']).toBe('north');
  });

  it('has the same stand-in in another set, which works in a filter beside the value', () => {
    expect(shareable(open(traces.slice(4))).requests[0].labels['app.topic']).toBe(standIn);
    for (const filter of [`app.topic = "${standIn}"`, 'app.topic = divorce', 'app.topic != rec*'])
      expect([countOf(set, filter), countOf(view, filter)]).toEqual([20, 20]);
  });

  it('is printed once it is declared a label', () => {
    expect(
      reportOf('markdown', shareable(open(traces, { names: { attributes: { 'app.topic': 'label' } } }))),
    ).toContain('divorce');
  });
});

it('hides routes, and span, service and model names, that are declared private', () => {
  const attributes = { 'http.route': 'private', 'service.name': 'private', 'gen_ai.request.model': 'private' };
  const set = open(traces, { names: { attributes, spans: { '* vault': 'private' } } });
  const everything = (one) =>
    ['text', 'json', 'csv', 'html'].map((format) => reportOf(format, one, { waterfalls: [one.requests[0]] })).join();
  for (const word of ['falcon', 'vault', 'osprey', 'heron']) {
    expect(everything(open(traces))).toContain(word);
    expect(everything(set)).not.toContain(word);
  }
  expect(applyFilter(set.requests, parseFilter('route = /projects/falcon model = heron-7'))).toHaveLength(80);
});
