/** The samples: each is a situation that teams meet, played by the simulator. */
import { translatable } from '../text/message';
import type { Sampler } from './sampler';
import type { Fault, FaultName, Target } from './faults';
import type { Scenario } from './scenario';
import { TOKENS_PER_DOCUMENT, type Turn } from './turn';

export interface Story {
  readonly id: string;
  /** English, marked for translation: pass it to `message`. */
  readonly title: string;
  readonly description: string;
  /** One set named `traces`, or a pair to compare named `before` and `after`. */
  readonly sides: readonly { readonly name: 'traces' | 'before' | 'after'; readonly scenario: Scenario }[];
}

const FULL: Scenario = { seed: 1, requests: 600, instrumentation: 'full', faults: [], meanGapMs: 15_000 };
const HOSTED: Scenario = { ...FULL, instrumentation: 'app' };

const single = (changes: Partial<Scenario>): Story['sides'] => [{ name: 'traces', scenario: { ...FULL, ...changes } }];

const pair = (before: Partial<Scenario>, after: Partial<Scenario>): Story['sides'] => [
  { name: 'before', scenario: { ...HOSTED, ...before } },
  { name: 'after', scenario: { ...HOSTED, seed: 2, day: 1, ...after } },
];

const fault = (name: FaultName, ms: number, target: Target = { kind: 'everyone' }): Fault => ({ name, ms, target });

const FAR_REGION: Target = { kind: 'cohort', key: 'geo.region', value: 'ap-southeast' };

/** A provider whose time to first content is mostly a matter of prompt length. */
function priceByToken({ model }: Turn): void {
  model.basePrefillMs *= 0.5;
  model.prefillMsPerToken = 0.18;
}

function releaseTemplate(turn: Turn): void {
  priceByToken(turn);
  Object.assign(turn.attributes, { 'prompt.template_version': 'v12', 'service.version': '1.5.0' });
  turn.model.inputTokens += turn.app.documents * TOKENS_PER_DOCUMENT * 1.5;
  turn.app.documents = Math.round(turn.app.documents * 2.5);
}

function withoutRetrieval(turn: Turn): void {
  turn.app.steps = turn.app.steps.filter((step) => step.name === 'authenticate');
  turn.model.basePrefillMs *= 0.42;
}

function lengthenSomeContexts(turn: Turn, sampler: Sampler): void {
  const { model } = turn;
  model.inputTokens = Math.round(sampler.around(5000, 0.8));
  const strain = model.inputTokens / 10_000;
  const pauseMs = () => (strain > 1 && sampler.chance(0.05) ? sampler.around(400 * strain) : 0);
  model.gapsMs = model.gapsMs.map((gapMs) => gapMs * (1 + strain) + pauseMs());
}

const summarizeShare = (share: number) => (turn: Turn, sampler: Sampler) => {
  priceByToken(turn);
  if (!sampler.chance(share)) return;
  turn.attributes['http.route'] = '/summarize';
  turn.model.inputTokens = Math.round(sampler.around(9000));
};

export const STORIES: readonly Story[] = [
  {
    id: 'backend-380ms',
    title: translatable('The backend reports 380 ms, and users wait 2 s'),
    description: translatable('The engine is fast. The rest of the wait is spread over the way there and back.'),
    sides: single({
      faults: [
        fault('slow-model', 105),
        fault('slow-rerank', 640),
        fault('app-buffering', 330),
        fault('gateway-queue', 190),
        fault('cors-preflight', 130),
      ],
    }),
  },
  {
    id: 'tls-handshakes',
    title: translatable('Connections that are never reused'),
    description: translatable('P90 is 3.2 s and prefill only 400 ms. In one region, TLS takes 1,100 ms every time.'),
    sides: single({
      faults: [
        fault('slow-model', 125),
        fault('new-connections', 1600, FAR_REGION),
        fault('slow-network', 830, FAR_REGION),
      ],
    }),
  },
  {
    id: 'low-end-phones',
    title: translatable('Low-end phones are slow to paint'),
    description: translatable('The first content arrives on time, and then spends 450 ms in T6.'),
    sides: single({
      faults: [fault('slow-render', 425, { kind: 'cohort', key: 'device.class', value: 'low-end-phone' })],
    }),
  },
  {
    id: 'template-change',
    title: translatable('Prompt template v11 → v12'),
    description: translatable('A new template raises input tokens and model-call time behind a hosted API.'),
    sides: pair({ adjust: priceByToken }, { adjust: releaseTemplate }),
  },
  {
    id: 'spikes',
    title: translatable('A better mean, and spikes to 2 s'),
    description: translatable('A steady 450 ms, against a mean of 320 ms that hides spikes to 2 s.'),
    sides: pair(
      { adjust: withoutRetrieval, faults: [fault('slow-model', 245)] },
      { adjust: withoutRetrieval, faults: [fault('slow-model', 1650, { kind: 'episodes', count: 21, share: 0.072 })] },
    ),
  },
  {
    id: 'long-contexts',
    title: translatable('Long contexts stream unevenly'),
    description: translatable('The longer the prompt, the slower and less even the gaps between tokens.'),
    sides: single({ adjust: lengthenSomeContexts }),
  },
  {
    id: 'more-long-requests',
    title: translatable('Slower overall, with nothing slower'),
    description: translatable('The wait rises only because more of the requests are long ones.'),
    sides: pair({ adjust: summarizeShare(0.1) }, { adjust: summarizeShare(0.3) }),
  },
  {
    id: 'agent',
    title: translatable('An agent speaks at once, and answers late'),
    description: translatable(
      'Its first words come in half a second. The answer waits for a tool, and takes over 4 s.',
    ),
    sides: single({ service: 'agent', requests: 300 }),
  },
  {
    id: 'voice-call',
    title: translatable('A voice agent leaves a pause of 1.6 s'),
    description: translatable('Half of it passes before the model is called, in deciding that the user has finished.'),
    sides: single({ service: 'voice', requests: 180 }),
  },
  {
    id: 'job-queue',
    title: translatable('Questions wait in a job queue'),
    description: translatable('The model is quick, but two workers cannot keep up when questions come together.'),
    sides: single({ service: 'queue', requests: 400, meanGapMs: 1800 }),
  },
];
