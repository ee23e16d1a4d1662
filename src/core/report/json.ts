/** The JSON outputs. They are a public contract: fields are added, never renamed or removed, and each is named here. */
import { english, type Text } from '../text/message';
import { phraseJson } from '../text/phrase';
import { excerptJson } from '../text/excerpt';
import { diagnose, estimateFirstToken, headline } from '../diagnosis';
import type { Diagnosis, Finding, Hypothesis, Incident } from '../diagnosis/types';
import { atMilestone, groupBy } from '../filter';
import { roundMs, type Measure } from '../model/measure';
import {
  METRIC_KEYS,
  SLICE_KEYS,
  type SliceKey,
  type MetricKey,
  type RequestRecord,
  type Scope,
  type Requests,
} from '../model/request';
import { headlineScope, measurable, reachedContent } from '../model/scopes';
import { codeOfSteps, type CodeOfStep } from '../requests/step-code';
import type { TraceSet } from '../requests/trace-set';
import { summarizeMetric, type Summary } from '../stats/summary';
import { answerOf, summaryOf } from '../views/answer';
import { sweepsOf } from '../views/sweep';
import { Recording, type StepCost } from '../what-if';
import { ranksJson } from './ranking';
import { queueJson, seriesJson } from './series';
import { sweepJson } from './sweep';

/** Enough to look some up, without the output growing with the set. */
const IDS_SHOWN = 5;

export const isoTime = (epochMs: number | null): string | null =>
  epochMs === null || Math.abs(epochMs) > 8.64e15 ? null : new Date(epochMs).toISOString();

export function requestJson(request: RequestRecord) {
  const { id, traceId, name, llm, status, labels, scope, unresolvedMs, inputTokens, outputTokens } = request;
  const tokenMs = request.metric('timePerOutputToken').ms;
  return {
    id,
    traceId,
    name,
    llm,
    startTime: isoTime(request.startEpochMs),
    status,
    labels,
    ttft: { ...request.metric(scope), scope },
    unresolvedMs,
    metrics: Object.fromEntries(METRIC_KEYS.map((key) => [key, request.metric(key)])) as Record<MetricKey, Measure>,
    slices: Object.fromEntries(SLICE_KEYS.map((key) => [key, request.slice(key)])) as Record<SliceKey, Measure>,
    ledger: request.ledger().map(({ part, label, service, slices, ms, evidence }) => ({
      part,
      label,
      service,
      slices,
      ms,
      evidence,
    })),
    inputTokens,
    outputTokens,
    session: request.session,
    turn: request.turn,
    weight: request.weight,
    rounds: request.rounds,
    isVoice: request.isVoice,
    openQuestions: request.openQuestions,
    firstContentSignal: request.signal,
    answeringRule: request.call?.rule ?? null,
    outputTokensPerSecond: tokenMs ? roundMs(1000 / tokenMs) : null,
  };
}

/** `idOf` names a request by the index that a finding holds. */
export function diagnosisJson(diagnosis: Diagnosis, idOf: (index: number) => string) {
  const finding = (found: Finding) => ({
    ...phraseJson(found),
    title: found.title && english(found.title),
    requests: found.requests && {
      count: found.requests.length,
      firstIds: found.requests.slice(0, IDS_SHOWN).map(idOf),
    },
    snippet: found.snippet,
  });
  const hypothesis = (found: Hypothesis) => ({
    ...finding(found),
    question: found.question,
    cause: found.cause,
    subject: found.subject,
    service: found.service,
    slices: found.slices,
    where: found.where,
    explainsMs: roundMs(found.explainsMs),
    intervalMs: found.intervalMs?.map(roundMs) ?? null,
    strength: found.strength,
    evidenceFor: found.evidenceFor.map(finding),
    evidenceAgainst: found.evidenceAgainst.map(finding),
  });
  return {
    observations: diagnosis.observations.map(finding),
    hypotheses: diagnosis.hypotheses.map(hypothesis),
    missingEvidence: diagnosis.missingEvidence.map(finding),
    experiments: diagnosis.experiments.map(finding),
    risks: diagnosis.risks.map(finding),
  };
}

const stepJson = ({ label, service, slices, requests, time, savedMsIfFree }: StepCost, codeOf: CodeOfStep) => ({
  label,
  service,
  slices,
  requests,
  time,
  savedMsIfFree,
  code: codeOf(label, service),
});

const incidentJson = ({
  fromEpochMs,
  untilEpochMs,
  subject,
  service,
  where,
  beforeMs,
  duringMs,
  alongside,
  during,
}: Incident) => ({
  from: isoTime(fromEpochMs)!,
  until: isoTime(untilEpochMs),
  subject,
  service,
  where,
  beforeMs,
  duringMs,
  requests: during.length,
  alongside: alongside.map(english),
});

export const summaryAt = (requests: Requests, scope: Scope): Summary =>
  summarizeMetric(measurable(requests, scope), scope);

/** Over the requests that the headline counts, and those of a narrower scope beside them. */
export function metricSummaries(set: TraceSet, requests: Requests): Record<MetricKey, Summary> {
  const hasModel = requests.some((request) => request.llm);
  const counted = requests.filter((request) => request.llm === hasModel && reachedContent(request));
  const entries = METRIC_KEYS.map((key) => [key, summarizeMetric(counted, key)]);
  // Each request's own figure is at its own scope, and scopes are never mixed.
  const finalAnswer = hasModel && summaryAt(atMilestone(set, requests, 'final-answer'), headlineScope(requests));
  return { ...Object.fromEntries(entries), ...(finalAnswer && { finalAnswer }) };
}

export function inputJson({ input, requests, problems, simulated }: TraceSet) {
  return {
    files: input.files.map(({ path, format }) => ({ path, format })),
    ...input.counts,
    requests: requests.length,
    llmRequests: requests.filter((request) => request.llm).length,
    problems: problems.map(({ path, message }) => ({ path, message: english(message) })),
    simulated,
    ...excerptJson(input.excerpt),
  };
}

export interface ReportOptions {
  /** Those that the filter lets through. */
  readonly requests?: Requests;
  readonly filterText?: Text;
  /** In place of the requests' own, such as that of a selection against the rest. */
  readonly diagnosis?: Diagnosis;
  readonly groupBy?: string;
  /**
   * Text and Markdown then fit a screen, without the evidence and the advice that would fit any set. Only the command
   * line gives it, and only then does a report name flags.
   */
  readonly isBrief?: boolean;
  /** Drawn in the HTML report. By default the slowest request and a typical one. */
  readonly waterfalls?: Requests;
}

export function analysisJson(set: TraceSet, options: ReportOptions = {}) {
  const { requests = set.requests, filterText, groupBy: key } = options;
  const scope = headlineScope(requests);
  const estimate = estimateFirstToken(requests);
  const ranks = key === undefined ? undefined : ranksJson(requests, key);
  const diagnosis = options.diagnosis ?? diagnose(set, requests);
  const answer = answerOf(set, requests, diagnosis, new Recording(set, requests));
  const codeOf = codeOfSteps(set, requests);
  const groupsBy = (by: string) =>
    groupBy(requests, by).map(({ value, requests: members }) => ({
      value,
      requests: members.length,
      ttft: { scope, ...summaryAt(members, scope) },
      ...ranks?.get(value),
    }));
  return {
    schemaVersion: 1,
    milestone: set.milestone,
    input: inputJson(set),
    filter: filterText ? { text: english(filterText), requests: requests.length } : undefined,
    headline: english(headline(set, requests).answer),
    summary: english(summaryOf(answer)),
    ttft: { scope, ...summaryAt(requests, scope) },
    metrics: metricSummaries(set, requests),
    estimate: estimate
      ? { modelCallMs: roundMs(estimate.ms), intervalMs: estimate.intervalMs.map(roundMs) }
      : undefined,
    groupBy: key,
    groups: key === undefined ? undefined : groupsBy(key),
    steps: answer.steps.map((step) => stepJson(step, codeOf)),
    incidents: (diagnosis.incidents ?? []).map(incidentJson),
    sweeps: sweepsOf(requests, set.config).map(sweepJson),
    series: seriesJson(set, requests),
    engineQueue: diagnosis.engineQueue && queueJson(diagnosis.engineQueue),
    sources: set.sources,
    diagnosis: diagnosisJson(diagnosis, (index) => set.requests[index]!.id),
  };
}
