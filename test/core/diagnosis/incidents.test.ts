import { expect, it } from 'vitest';
import { diagnose } from '../../../src/core/diagnosis';
import { english } from '../../../src/core/text/message';
import { segment, setOf, START_EPOCH_MS } from './records';

const GAP_MS = 2000;
const STEPS = { 'load profile': 100, 'find passages': 90, 'order passages': 200 };

/** `extraMs(label, index)` is added to a step. `more(index)` gives a request's other fields. */
const service = (count, extraMs, more = () => ({}), seed = 1) =>
  setOf(
    count,
    (i, draw) => ({
      ledger: [
        ...Object.entries({ 'pool.acquire': 1, ...STEPS }).map(([label, ms]) =>
          segment('app-step', label, draw.ms(ms) + extraMs(label, i)),
        ),
        segment('model-call', 'model call', draw.ms(400)),
      ],
      ...more(i),
    }),
    { seed },
  );
const slow = (wanted, from, to, ms) => (label, i) => (label === wanted && i >= from && i < to ? ms : 0);
const timeOf = (index) => START_EPOCH_MS + index * GAP_MS;

it.each([120, 9000])('holds during against before where a change lasts, and fills most of %d requests', (count) => {
  const from = count * 0.3 + 1;
  const { incidents, hypotheses, experiments } = diagnose(service(count, slow('find passages', from, count, 710)));
  expect(incidents).toMatchObject([
    { fromEpochMs: timeOf(from), untilEpochMs: null, subject: 'find passages', alongside: [] },
  ]);
  expect(incidents[0].duringMs - incidents[0].beforeMs).toBeCloseTo(710, -1.5);
  expect(hypotheses[0].explainsMs).toBeCloseTo(710, -1.5);
  expect(hypotheses[0].requests).toHaveLength(count - from);
  expect(english(experiments[0])).not.toMatch(/stub/);
});

it('names the route that used up a pool, and not one that ran all along', () => {
  const set = service(300, slow('pool.acquire', 100, 140, 900));
  const other = (name, index) => ({
    ...set.requests[index],
    name,
    llm: false,
    index: set.requests.length,
    signal: 'none',
  });
  for (let i = 0; i < 300; i += 2) set.requests.push(other('GET /status', i));
  for (let i = 99; i < 139; i++) set.requests.push(other('GET /yearly', i));
  const { incidents, hypotheses } = diagnose(set);
  expect(incidents).toMatchObject([{ fromEpochMs: timeOf(100), untilEpochMs: timeOf(139), subject: 'pool.acquire' }]);
  expect(incidents[0].alongside.map(english)).toEqual([expect.stringContaining('GET /yearly')]);
  expect(english(hypotheses[0].title)).toMatch(/pool/);
  expect(english(hypotheses[0].toTry)).toMatch(/Pause GET \/yearly/);
});

it('names the version that changed then', () => {
  const set = service(200, slow('order passages', 80, 200, 500), (i) => ({
    labels: { 'service.version': i < 80 ? '4.1' : '4.2' },
  }));
  expect(english(diagnose(set).incidents[0].alongside[0])).toBe('service.version changed from 4.1 to 4.2 then.');
});

it('blames the host where unrelated steps slow together', () => {
  const set = service(200, (label, i) => (label in STEPS && i >= 60 && i < 100 ? 600 : 0));
  expect(diagnose(set).hypotheses[0]).toMatchObject({ cause: 'host-contention', subject: null, service: 'helpdesk' });
});

it('finds two incidents, the larger first', () => {
  const [small, large] = [slow('load profile', 50, 80, 500), slow('order passages', 200, 260, 900)];
  const { incidents } = diagnose(service(400, (label, i) => small(label, i) + large(label, i)));
  expect(incidents.map(({ subject }) => subject)).toEqual(['order passages', 'load profile']);
});

it('finds none in steady sets, in a slow start, or in one slow conversation', () => {
  const steady = Array.from({ length: 30 }, (_, seed) => service(150, () => 0, undefined, seed));
  const conversation = service(200, slow('find passages', 100, 120, 900), (i) => ({
    session: `s${Math.floor(i / 20)}`,
  }));
  const sets = [...steady, service(200, slow('find passages', 0, 30, 900)), conversation];
  expect(sets.flatMap((set) => diagnose(set).incidents)).toEqual([]);
});
