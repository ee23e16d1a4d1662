/** Where the wait went and what to try next, for a set, a selection or one request. */
import type { RequestRecord, Scope, Segment } from '../model/request';
import { headlineScope, ledgerAt } from '../model/scopes';
import type { TraceSet } from '../model/trace-set';
import { comparable, slowAndTypical } from '../stats/cohorts';
import { phrase } from '../text/phrase';
import type { Diagnosis, Hypothesis } from './types';

export { headline, type Headline } from './headline';

type Requests = readonly RequestRecord[];

function rank(question: Hypothesis['question'], scope: Scope, focus: Requests, baseline: Requests): Hypothesis[] {
  const steps = new Map<string, { segment: Segment; ms: number }>();
  for (const [requests, sign] of [[focus, 1] as const, [baseline, -1] as const]) {
    for (const segment of requests.flatMap((request) => ledgerAt(request, scope))) {
      const key = `${segment.part} ${segment.service} ${segment.label}`;
      steps.set(key, { segment, ms: (steps.get(key)?.ms ?? 0) + (sign * segment.ms) / requests.length });
    }
  }
  const largest = [...steps.values()].filter(({ ms }) => ms > 0).sort((a, b) => b.ms - a.ms);
  return largest.slice(0, 3).map(({ segment: { part, label, service, slices }, ms }) => ({
    ...phrase(part, '{label} explains {ms}.', { label, ms }),
    ...{ title: label, question, cause: part, subject: label, service, slices, where: [], explainsMs: ms },
    ...{ intervalMs: null, strength: 'weak', evidenceFor: [], evidenceAgainst: [] },
  }));
}

const listsFor = (hypotheses: Hypothesis[]): Diagnosis => ({
  observations: [],
  hypotheses,
  missingEvidence: [],
  experiments: [],
  risks: [],
});

export function diagnose(set: TraceSet, requests: Requests = set.requests): Diagnosis {
  const scope = headlineScope(requests);
  const { slow, typical } = slowAndTypical(requests, scope);
  return listsFor([...rank('tail', scope, slow, typical), ...rank('typical', scope, typical, [])]);
}

/** Why the selected requests are slower than the rest. */
export function diagnoseSelection(_set: TraceSet, selected: Requests, rest: Requests): Diagnosis {
  const scope = headlineScope(selected);
  return listsFor(rank('tail', scope, comparable(selected, scope), comparable(rest, scope)));
}

/** One request against those of `peers` that are like it. */
export function diagnoseRequest(set: TraceSet, request: RequestRecord, peers: Requests): Diagnosis {
  return diagnoseSelection(set, [request], peers);
}
