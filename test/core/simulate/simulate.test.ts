import { describe, expect, it } from 'vitest';
import { diagnose, estimateFirstToken } from '../../../src/core/diagnosis';
import { setFromText } from '../../../src/core/open';
import { simulateText, STORIES } from '../../../src/core/simulate';
import { mean } from '../../../src/core/stats/moments';
import { percentile } from '../../../src/core/stats/percentile';

const healthy = { seed: 7, requests: 300, instrumentation: 'full', faults: [] };
const open = (scenario) => setFromText(simulateText(scenario));
const sidesOf = (id) => STORIES.find((story) => story.id === id).sides.map(({ scenario }) => open(scenario));
const msOf = (requests, metric) => requests.map((request) => request.metric(metric).ms);
const expectAbout = (actual, expected) => expect(Math.abs(actual / expected - 1)).toBeLessThan(0.06);

it('writes the same bytes for the same seed, and says that they are simulated', () => {
  const small = { ...healthy, requests: 5 };
  expect(simulateText(small)).toBe(simulateText(small));
  expect(simulateText(small)).not.toBe(simulateText({ ...small, seed: 8 }));
  expect(open(small)).toMatchObject({ simulated: true, problems: [] });
});

it('lets the estimate be checked against the marks that it lacks', () => {
  const trueMs = mean(msOf(open(healthy).requests, 'modelCall'));
  expectAbout(estimateFirstToken(open({ ...healthy, instrumentation: 'stock' }).requests).ms, trueMs);
});

describe('each story has the figures that it claims', () => {
  it('backend-380ms', () => {
    const [{ requests }] = sidesOf('backend-380ms');
    expectAbout(percentile(msOf(requests, 'engine'), 50), 380);
    expectAbout(percentile(msOf(requests, 'perceived'), 50), 2000);
  });

  it('tls-handshakes', () => {
    const [set] = sidesOf('tls-handshakes');
    expectAbout(percentile(msOf(set.requests, 'perceived'), 90), 3200);
    expectAbout(percentile(msOf(set.requests, 'engine'), 50), 400);
    const [first] = diagnose(set).hypotheses;
    expect(first).toMatchObject({ cause: 'connection-setup', where: [{ value: 'ap-southeast' }] });
    expectAbout(first.evidenceFor.at(-1).args.tlsMs, 1100);
  });

  it('low-end-phones', () => {
    const [first] = diagnose(sidesOf('low-end-phones')[0]).hypotheses;
    expect(first).toMatchObject({ cause: 'client-render', where: [{ value: 'low-end-phone' }] });
    expectAbout(first.evidenceFor[0].args.insideMs, 450);
  });

  it('template-change', () => {
    const texts = STORIES.find(({ id }) => id === 'template-change').sides.map(({ scenario }) =>
      simulateText(scenario),
    );
    const [first] = diagnose(setFromText(texts)).hypotheses;
    expect(first).toMatchObject({ cause: 'input-size', where: [{ key: 'prompt.template_version', value: 'v12' }] });
  });

  it('spikes', () => {
    const [steady, spiky] = sidesOf('spikes').map(({ requests }) => msOf(requests, 'application'));
    expectAbout(mean(steady), 450);
    expectAbout(mean(spiky), 320);
    expect(percentile(spiky, 99)).toBeGreaterThan(2000);
  });

  it('long-contexts', () => {
    const streaming = diagnose(sidesOf('long-contexts')[0]).hypotheses.filter(
      ({ question }) => question === 'streaming',
    );
    expect(streaming.map(({ cause }) => cause).sort()).toEqual(['decode-stall', 'input-size']);
  });

  it('agent', () => {
    const [set] = sidesOf('agent');
    expectAbout(percentile(msOf(set.requests, 'application'), 50), 530);
    expect(
      percentile(
        set.requests.map((request) => request.metric('finalAnswer').minMs),
        50,
      ),
    ).toBeGreaterThan(4000);
    expect(diagnose(set.at('final-answer')).hypotheses.find(({ question }) => question === 'typical').subject).toBe(
      'lookup_order',
    );
  });

  it('voice-call', () => {
    const [{ requests }] = sidesOf('voice-call');
    expect(requests.filter(({ isVoice }) => isVoice)).toHaveLength(180);
    expectAbout(percentile(msOf(requests, 'application'), 50), 1600);
    expectAbout(percentile(msOf(requests, 'beforeModelCall'), 50), 800);
  });

  it('job-queue', () => {
    expect(diagnose(sidesOf('job-queue')[0]).hypotheses[0]).toMatchObject({ question: 'tail', cause: 'queue-wait' });
  });

  it('more-long-requests', () => {
    const meansFor = (isCounted) =>
      sidesOf('more-long-requests').map(({ requests }) => mean(msOf(requests.filter(isCounted), 'application')));
    const [before, after] = meansFor(() => true);
    expect(after / before).toBeGreaterThan(1.2);
    for (const route of ['/answer', '/summarize']) expectAbout(...meansFor(({ labels }) => labels.route === route));
  });
});
