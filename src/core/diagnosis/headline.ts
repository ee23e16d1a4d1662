/** The answer in one sentence, and the line under it. */
import { atMilestone, withLaterAnswer } from '../filter';
import { excerptNotes } from '../text/excerpt';
import { lowerMs, upperMs, type Measure } from '../model/measure';
import { isLoadTest, neverAnswered } from '../model/load-test';
import type { FirstTokenScope, Milestone, RequestRecord, Scope } from '../model/request';
import { headlineScope, measurable } from '../model/scopes';
import type { TraceSet } from '../requests/trace-set';
import { lacksFirstContent } from '../stats/cohorts';
import { median } from '../stats/percentile';
import { summarizeMetric } from '../stats/summary';
import { measureText } from '../text/format';
import { message, translatable, type Text } from '../text/message';
import { formatMs } from '../text/numbers';
import { phrase, type Phrase } from '../text/phrase';
import { loadTestHeadline, loadTestNotes } from './load-test';
import { isMost } from '../lists';
import { isWeighted } from '../stats/weights';
import { isSpoken, endsAtChunk, MIN_REQUESTS_FOR_P95, p95Note, budgetNote, innerNote } from './headline-notes';

export interface Headline {
  readonly answer: Phrase;
  /** Short items for one line, to be joined with a separator. */
  readonly detail: Phrase[];
}

interface SetHeadline extends Headline {
  /** Where that one's figures differ, and so are worth a look. */
  readonly otherMilestone: Milestone | null;
}

/** `{wait}` is a duration, such as "812 ms" or "at least 812 ms". */
const ANSWERS: Record<Scope | 'firstChunk' | 'firstAudio' | 'finalAnswer', { alone: string; withP95: string }> = {
  perceived: {
    alone: translatable('Users wait {wait} for the first word'),
    withP95: translatable('Users wait {wait} for the first word, and {p95} at P95'),
  },
  client: {
    alone: translatable('The client waits {wait} for the first content'),
    withP95: translatable('The client waits {wait} for the first content, and {p95} at P95'),
  },
  application: {
    alone: translatable('The application takes {wait} to send the first content'),
    withP95: translatable('The application takes {wait} to send the first content, and {p95} at P95'),
  },
  modelCall: {
    alone: translatable('The model call takes {wait} to its first content'),
    withP95: translatable('The model call takes {wait} to its first content, and {p95} at P95'),
  },
  engine: {
    alone: translatable('The engine takes {wait} to its first token'),
    withP95: translatable('The engine takes {wait} to its first token, and {p95} at P95'),
  },
  firstChunk: {
    alone: translatable('The first chunk takes {wait}'),
    withP95: translatable('The first chunk takes {wait}, and {p95} at P95'),
  },
  firstAudio: {
    alone: translatable('The first audio takes {wait}'),
    withP95: translatable('The first audio takes {wait}, and {p95} at P95'),
  },
  finalAnswer: {
    alone: translatable('The final answer takes {wait} to begin'),
    withP95: translatable('The final answer takes {wait} to begin, and {p95} at P95'),
  },
  total: {
    alone: translatable('No model call here: a whole request takes {wait}'),
    withP95: translatable('No model call here: a whole request takes {wait}, and {p95} at P95'),
  },
};

const NOT_RECORDED: Record<FirstTokenScope | 'firstAudio' | 'finalAnswer', string> = {
  firstAudio: translatable('The first audio is not recorded: it came after {range}'),
  finalAnswer: translatable('The start of the final answer is not recorded: it came after {range}'),
  perceived: translatable('First content is not recorded: it came {range} after the key press'),
  client: translatable('First content is not recorded: it came {range} after the request was sent'),
  application: translatable('First content is not recorded: it came {range} after the request arrived'),
  modelCall: translatable('First content is not recorded: it came {range} after the model was called'),
  engine: translatable('First content is not recorded: it came {range} after the engine got the request'),
};

const SCOPE_NOTES: Record<Scope, string> = {
  perceived: translatable('from key press to paint'),
  client: translatable('from sending to first content'),
  application: translatable('inside the application only'),
  modelCall: translatable('inside the model call only'),
  engine: translatable('inside the engine only'),
  total: translatable('total duration, not first token'),
};

/** A range that rounds to one figure reads as that figure. */
function waitText(measure: Measure): Text {
  const [least, most] = [formatMs(lowerMs(measure)!), upperMs(measure)];
  return most !== null && formatMs(most) === least ? least : message('at least {duration}', { duration: least });
}

const rangeText = (measure: Measure): Text =>
  measure.basis !== 'unknown' && upperMs(measure) === null ? waitText(measure) : measureText(measure);

/** What the wait ends with, where the scope alone does not say. */
function subjectOf(requests: readonly RequestRecord[], scope: Scope, isFinalAnswer: boolean): keyof typeof ANSWERS {
  if (isFinalAnswer) return 'finalAnswer';
  if (isSpoken(requests, scope)) return 'firstAudio';
  return isMost(requests, (request) => endsAtChunk(request, scope)) ? 'firstChunk' : scope;
}

function answerId(subject: keyof typeof ANSWERS, scope: Scope, p50: Measure): string {
  if (subject === 'firstChunk') return 'headline.first-chunk';
  if (scope === 'total') return 'headline.total';
  return p50.ms === null ? 'headline.at-least' : 'headline.exact';
}

function answerFor(requests: readonly RequestRecord[], scope: Scope, isFinalAnswer: boolean): Phrase {
  const { n, p50, p95 } = summarizeMetric(requests, scope);
  const p50Ms = lowerMs(p50)!;
  const subject = subjectOf(requests, scope, isFinalAnswer);
  if (scope !== 'total' && isMost(requests, lacksFirstContent)) {
    const range = rangeText(p50);
    const template =
      subject === 'finalAnswer' || subject === 'firstAudio' ? NOT_RECORDED[subject] : NOT_RECORDED[scope];
    return phrase('headline.not-recorded', template, { scope, range, p50Ms });
  }
  const templates = ANSWERS[subject];
  const template = n < MIN_REQUESTS_FOR_P95 ? templates.alone : templates.withP95;
  return phrase(answerId(subject, scope, p50), template, {
    scope,
    wait: waitText(p50),
    p95: waitText(p95),
    p50Ms,
    p95Ms: lowerMs(p95)!,
  });
}

/** The median wait of these requests at the other milestone, and how many rounds their answers take. */
function otherWait(set: TraceSet, requests: readonly RequestRecord[], scope: Scope, other: Milestone) {
  const { p50 } = summarizeMetric(atMilestone(set, requests, other), scope);
  const isOpen = isMost(atMilestone(set, requests, other), lacksFirstContent);
  return {
    wait: p50.basis === 'unknown' || isOpen ? rangeText(p50) : waitText(p50),
    rounds: Math.round(median(requests.map(({ rounds }) => rounds))),
  };
}

function withOtherWait(answer: Phrase, other: Milestone, { wait, rounds }: ReturnType<typeof otherWait>): Phrase {
  const args = { ...answer.args, answer, other: wait, rounds };
  if (other === 'first-content')
    return phrase(answer.id, '{answer}. It comes in round {rounds}; the first content takes {other}', args);
  return phrase(answer.id, '{answer}. The final answer begins after {other}, in round {rounds}', args);
}

/** For a set in which only some requests go on after their first content. */
function laterAnswersNote(set: TraceSet, later: readonly RequestRecord[], total: number, scope: Scope): Phrase {
  const args = { share: later.length / total, ...otherWait(set, later, scope, 'final-answer') };
  return phrase('headline.later-answers', 'in {share} the final answer begins after {wait}, in round {rounds}', args);
}

export function headline(set: TraceSet, requests: readonly RequestRecord[] = set.requests): SetHeadline {
  const scope = headlineScope(requests);
  const counted = measurable(requests, scope);
  const isTest = isLoadTest(requests);
  if (isTest && (counted.length === 0 || isMost(counted, neverAnswered))) {
    const detail = [...excerptNotes(set.input.excerpt), ...loadTestNotes(requests)];
    return { answer: loadTestHeadline(requests, null), detail, otherMilestone: null };
  }
  if (counted.length === 0) {
    const answer =
      requests.length === 0
        ? phrase('headline.empty', 'No requests to show')
        : phrase('headline.no-figure', 'No request here has a first token or an end that can be timed');
    return { answer, detail: excerptNotes(set.input.excerpt), otherMilestone: null };
  }
  const later = withLaterAnswer(set, counted);
  const other = set.milestone === 'first-content' ? 'final-answer' : 'first-content';
  const isUsual = later.length * 2 > counted.length;
  const detail = [
    set.simulated ? phrase('headline.simulated', 'simulated data') : null,
    ...excerptNotes(set.input.excerpt),
    counted.length === 1
      ? phrase('headline.one-request', '1 request')
      : phrase('headline.requests', 'median of {count} requests', { count: counted.length }),
    ...(isTest ? loadTestNotes(requests) : []),
    p95Note(counted, scope),
    !isTest && isWeighted(counted) ? phrase('headline.weighted', "weighted by the traces' sampling rates") : null,
    phrase('headline.scope', SCOPE_NOTES[scope], { scope }),
    later.length > 0 && !isUsual ? laterAnswersNote(set, later, counted.length, scope) : null,
    scope === 'total' ? null : budgetNote(set, counted, scope),
    scope === 'total' ? null : innerNote(counted, scope),
  ];
  const answer = answerFor(counted, scope, later.length > 0 && set.milestone === 'final-answer');
  const alone = isTest ? loadTestHeadline(requests, answer) : answer;
  return {
    answer: isUsual ? withOtherWait(answer, other, otherWait(set, counted, scope, other)) : alone,
    detail: detail.filter((item) => item !== null),
    otherMilestone: later.length > 0 ? other : null,
  };
}
