/** Requests built by hand, with names and noise that owe nothing to the simulator. */
import { DEFAULT_CONFIG } from '../../../src/core/config/schema';
import { UNKNOWN, bounded, measured } from '../../../src/core/model/measure';
import { isWithin } from '../../../src/core/model/scopes';
import { seededRandom } from '../../../src/core/stats/random';
import { english } from '../../../src/core/text/message';

export const START_EPOCH_MS = Date.UTC(2025, 4, 6, 10);

const SLICES = { 'model-call': ['T4'], prefill: ['T4'], network: ['T3', 'T5'] };

export const segment = (part, label, ms, more = {}) => ({
  part,
  label,
  name: label,
  ms,
  service: 'helpdesk',
  slices: SLICES[part] ?? ['T3'],
  scope: 'application',
  step: null,
  caller: null,
  evidence: label,
  ...more,
});

/** With `unresolvedMs`, first content is not recorded. */
export function record(
  index,
  { ledger, atMs = index * 2000, metrics = {}, slices = {}, unresolvedMs = 0, llm = true, ...more },
) {
  const ms = ledger.reduce((total, one) => total + one.ms, 0);
  const wait = unresolvedMs ? bounded(ms, ms + unresolvedMs) : measured(ms);
  const scope = llm ? 'application' : 'total';
  const all = { total: measured(ms + (unresolvedMs || 1000)), [scope]: wait, ...metrics };
  const segments = ledger.map((one, row) => ({ row, ...one }));
  const own = more.scope ?? scope;
  return {
    index,
    id: `r${index}`,
    traceId: null,
    name: 'POST /ask',
    llm,
    startEpochMs: START_EPOCH_MS + atMs,
    status: 'ok',
    labels: {},
    scope,
    unresolvedMs,
    signal: unresolvedMs || !llm ? 'none' : 'content',
    openQuestions: [],
    session: null,
    turn: null,
    rounds: 1,
    isVoice: false,
    laterSteps: [],
    loadTest: null,
    weight: 1,
    inputTokens: null,
    outputTokens: null,
    documentCount: null,
    call: null,
    chunks: [],
    connection: null,
    longTaskMs: null,
    gatewayCount: 0,
    coldStart: null,
    qualityScore: null,
    producers: [],
    language: null,
    rootRows: [],
    metric: (key) => all[key] ?? UNKNOWN,
    slice: (key) => slices[key] ?? UNKNOWN,
    ledger: (within = own) => (within === own ? segments : segments.filter((one) => isWithin(one.scope, within))),
    ...more,
  };
}

/** `draft(index, draw)` describes each request. `draw.ms` is skewed noise, and `draw.of` picks an item. */
export function setOf(count, draft, { seed = 1, config = DEFAULT_CONFIG } = {}) {
  const random = seededRandom(seed);
  const draw = {
    unit: random,
    ms: (mean) => mean * (0.6 - 0.2 * Math.log((1 - random()) * (1 - random()))),
    of: (items) => items[Math.floor(random() * items.length)],
  };
  const set = {
    config,
    milestone: 'first-content',
    at: () => set,
    input: { excerpt: {} },
    series: [],
    simulated: false,
    requests: Array.from({ length: count }, (_, i) => record(i, draft(i, draw))),
  };
  return set;
}

export const firstFor = (diagnosis, question) => diagnosis.hypotheses.find((one) => one.question === question);

/** Every title and sentence of a diagnosis, in English. */
export const wordsOf = (diagnosis) =>
  Object.values({
    ...diagnosis,
    engineQueue: [],
    incidents: diagnosis.incidents?.flatMap(({ alongside }) => alongside) ?? [],
  })
    .flat()
    .flatMap((one) => [one, one.title ?? '', ...(one.evidenceFor ?? []), ...(one.evidenceAgainst ?? [])])
    .map(english)
    .join(' ');
