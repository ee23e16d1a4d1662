/** The marks that a set lacks, whatever its hypotheses are. */
import { addTo } from '../../lists';
import { MEASURING_SERVICE } from '../../measure/plan';
import { lowerMs, upperMs, type Measure } from '../../model/measure';
import type { OpenQuestion, RequestRecord, Requests } from '../../model/request';
import { MISSING } from '../../requests/ledger/segment-names';
import { lacksFirstContent } from '../../stats/cohorts';
import { mean } from '../../stats/moments';
import { message } from '../../text/message';
import { phrase, type Phrase } from '../../text/phrase';
import { about, paragraph } from '../finding';
import type { MissingEvidence } from '../rules/rule';
import { missingAnswerTo } from './open-questions';
import { BROWSER_SNIPPET, firstContentSnippet, forwardedSnippet } from './snippets';

/** A mark that fewer requests lack is not worth a line. */
const MIN_SHARE = 0.05;

const widthMs = (measure: Measure) => (upperMs(measure) ?? NaN) - (lowerMs(measure) ?? NaN);

function meanOfKnown(requests: Requests, valueOf: (request: RequestRecord) => number): number | null {
  return mean(requests.map(valueOf).filter((ms) => ms > 0)) || null;
}

function withExtent(missing: MissingEvidence, lacking: Requests, share: number): MissingEvidence {
  const extent: Phrase | false =
    share < 1 && phrase('missing.extent', 'This holds for {share} of the requests.', { share });
  return {
    ...missing,
    ...about(lacking, paragraph(missing.id, [missing, extent])),
    resolvesMs: missing.resolvesMs && missing.resolvesMs * share,
  };
}

function missingFirstContent(lacking: Requests): MissingEvidence {
  const ms = meanOfKnown(lacking, (request) => request.unresolvedMs);
  const hasCall = lacking.some((request) => request.call !== null && request.call.row >= 0);
  const ofStream = phrase(
    'missing.stream-times',
    'Only the first byte is timed, and headers can come long before text. A HAR from a recent Chrome DevTools times each stream event; so does the browser probe.',
  );
  const ofCall =
    ms === null
      ? phrase(
          'missing.first-content',
          'Nothing marks the first content, so the wait inside the model call is unknown.',
        )
      : phrase(
          'missing.first-content',
          'Nothing marks the first content, so {ms} a request cannot be split into waiting and streaming.',
          { ms },
        );
  const snippet = hasCall ? firstContentSnippet(lacking) : BROWSER_SNIPPET;
  return {
    ...(hasCall ? ofCall : ofStream),
    title: message('When the first content came (t4)'),
    resolvesMs: ms,
    snippet,
  };
}

const missingFirstChunk = (lacking: Requests): MissingEvidence => ({
  ...phrase(
    'missing.first-chunk',
    'This instrumentation times the first chunk, which may hold only a role. Reasoning or further waiting can lie between it and the first text.',
  ),
  title: message('When the first text came (t4)'),
  resolvesMs: meanOfKnown(lacking, (request) => widthMs(request.metric('modelCall'))),
  snippet: firstContentSnippet(lacking),
});

const missingForwarding = (lacking: Requests): MissingEvidence => ({
  ...phrase(
    'missing.forwarded',
    'Nothing marks when the first text left the application, so buffering there would not show.',
  ),
  title: message('When it was forwarded (t5)'),
  resolvesMs: meanOfKnown(lacking, (request) => widthMs(request.metric('application'))),
  snippet: forwardedSnippet(lacking),
});

const missingCaller = (): MissingEvidence => ({
  ...phrase(
    'missing.caller',
    'There are only engine spans, so retrieval, gateways and the client are unseen. Trace the application, and pass traceparent to the engine.',
  ),
  title: message('Everything before the engine'),
  resolvesMs: null,
});

const missingClient = (): MissingEvidence => ({
  ...phrase(
    'missing.client',
    'There is no client data, so connection set-up, the way back and rendering are unknown. Open a HAR with these traces, or add the browser probe to the page.',
  ),
  title: message("The user's side (T1, T2, T5, T6)"),
  resolvesMs: null,
  snippet: BROWSER_SNIPPET,
});

const missingPaint = (): MissingEvidence => ({
  ...phrase(
    'missing.paint',
    'Nothing marks when the page showed the first text, so what the user saw may have come later.',
  ),
  title: message('When it was painted (t7)'),
  resolvesMs: null,
  snippet: BROWSER_SNIPPET,
});

type Describe = (lacking: Requests) => MissingEvidence;

const missingFirstAudio: Describe = (lacking) => ({
  ...phrase(
    'missing.first-audio',
    'Nothing marks when the first audio left, so the wait is only bounded. Add the event ttft.first_content.forwarded to the span of the turn as its first audio is sent.',
  ),
  title: message('When the first audio left (t5)'),
  resolvesMs: meanOfKnown(lacking, (request) => widthMs(request.metric('application'))),
});

const missingSpeechEnd: Describe = () => ({
  ...phrase(
    'missing.speech-end',
    'Nothing records when the user stopped speaking, so the wait has no maximum. Add an event at that moment, and name it "wait-start" in ttft-lens.json.',
  ),
  title: message('When the user stopped speaking'),
  resolvesMs: null,
});

const missingListener: Describe = () => ({
  ...phrase(
    'missing.listener',
    "There is no data from the user's device, so the audio's way there and back, and its playback buffer, are unknown.",
  ),
  title: message("The user's side (T1, T2, T5, T6)"),
  resolvesMs: null,
});

const answerTo =
  (question: OpenQuestion): Describe =>
  (lacking) =>
    missingAnswerTo(
      question,
      meanOfKnown(lacking, (request) => widthMs(request.metric(request.scope))),
    );

const OPEN_QUESTIONS: Record<OpenQuestion, Describe> = {
  'spoke-before-tool': answerTo('spoke-before-tool'),
  'which-call': answerTo('which-call'),
  start: answerTo('start'),
  'queue-wait': answerTo('queue-wait'),
};

const missingFor = (question: OpenQuestion, { isVoice }: RequestRecord): Describe =>
  question === 'start' && isVoice ? missingSpeechEnd : OPEN_QUESTIONS[question];

function missingOnServer(request: RequestRecord): Describe | null {
  if (request.isVoice && request.call) {
    const { ms, missing } = request.metric('application');
    const isOnlyStartOpen = missing === MISSING.speechEnd || missing === MISSING.start;
    return ms === null && !isOnlyStartOpen && request.metric('client').ms === null ? missingFirstAudio : null;
  }
  if (lacksFirstContent(request)) return missingFirstContent;
  if (request.signal === 'first-chunk') return missingFirstChunk;
  const isOpen =
    request.metric('forwarding').ms === null &&
    request.metric('application').basis === 'bounded' &&
    request.metric('client').ms === null;
  return request.signal === 'content' && isOpen ? missingForwarding : null;
}

function missingOnClient(request: RequestRecord): Describe | null {
  const { scope, connection } = request;
  if (scope === 'engine') return missingCaller;
  if (request.isVoice) return scope === 'client' || scope === 'perceived' ? null : missingListener;
  if (connection === null && scope !== 'perceived') return missingClient;
  return request.metric('perceived').ms === null ? missingPaint : null;
}

export function missingMarks(requests: Requests): MissingEvidence[] {
  // A request that failed may have had no content to mark.
  const answered = requests.filter((request) => request.llm && request.status === 'ok');
  const turns = answered.length > 0 ? answered : requests.filter((request) => request.llm);
  const lackers = new Map<Describe, RequestRecord[]>();
  for (const request of turns) {
    // `ttft-lens measure` and load generators record all that there is: they have no page, and no application to add marks to.
    if (request.labels.service === MEASURING_SERVICE || request.loadTest) continue;
    const inner = missingOnServer(request);
    const outer = missingOnClient(request);
    for (const question of request.openQuestions) addTo(lackers, missingFor(question, request), request);
    if (inner) addTo(lackers, inner, request);
    if (outer) addTo(lackers, outer, request);
  }
  return [...lackers]
    .filter(([, lacking]) => lacking.length >= MIN_SHARE * turns.length)
    .map(([describe, lacking]) => withExtent(describe(lacking), lacking, lacking.length / turns.length));
}
