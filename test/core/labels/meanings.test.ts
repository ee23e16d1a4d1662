import { expect, it } from 'vitest';
import { parseConfig } from '../../../src/core/config/parse';
import { DEFAULT_CONFIG } from '../../../src/core/config/schema';
import { eligibilityOf, meaningOf } from '../../../src/core/labels/meanings';

const roleOf = (key, config = DEFAULT_CONFIG) => meaningOf(key, config).role;

it.each([
  ['connection', 'outcome'],
  ['app.cacheHit', 'outcome'],
  ['http.response.status_code', 'outcome'],
  ['connection.type', null],
  ['subscription.status', null],
  ['link.type', null],
  ['model.version', 'release'],
  ['model', 'traffic'],
  ['tenant.id', 'traffic'],
  ['k8s.pod.name', 'place'],
  ['ghost.mode', null],
  ['order.id', 'id'],
  ['orderId', 'id'],
  ['userid', 'id'],
  ['rag.hybrid', null],
  ['invoice.paid', null],
])('%s has the role %s', (key, role) => expect(roleOf(key)).toBe(role));

it('makes no label of an id, and one of a word that only ends like it', () => {
  const keys = ['order.id', 'sessionid', 'rag.hybrid', 'tenant.id'];
  expect(keys.map((key) => eligibilityOf(key, DEFAULT_CONFIG))).toEqual(['never', 'never', 'unproven', 'known']);
});

it("lets ttft-lens.json overrule the table, also under another service's prefix", () => {
  const attributes = { 'app.version': 'traffic', 'queue.id': 'place', 'tenant.id': 'id', 'lane.id': 'label' };
  const config = parseConfig({ names: { attributes } }, 'ttft-lens.json');
  const keys = ['app.version', 'gateway.app.version', 'queue.id', 'tenant.id', 'lane.id'];
  expect(keys.map((key) => roleOf(key, config))).toEqual(['traffic', 'traffic', 'place', 'id', null]);
  expect(['queue.id', 'tenant.id'].map((key) => eligibilityOf(key, config))).toEqual(['known', 'never']);
});
