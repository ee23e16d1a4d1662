import { column, correlation, mean, pick, thinned, weightedMean } from '../../../stats/moments';
import { median } from '../../../stats/percentile';
import { fitLine } from '../../../stats/regression';
import { message } from '../../../text/message';
import { phrase } from '../../../text/phrase';
import { baselineMean, focusMean } from '../../contrast';
import { about } from '../../finding';
import { halfThePrompt } from '../../measure-command';
import { inputTokensSnippet } from '../../missing/snippets';
import type { Sample } from '../../sample';
import { CLOSE_CORRELATION, relationTo, type Relation } from '../relations';
import { missingInside, type Advice, type RuleInput, type CauseRule, type MissingEvidence } from '../rule';

/** Tokens read from a prefix cache cost next to nothing, so they do not count. */
const computedTokens = (sample: Sample) =>
  sample.once('computedTokens', () =>
    sample.column(({ inputTokens, call }) => inputTokens && Math.max(0, inputTokens - (call?.cachedInputTokens ?? 0))),
  );

const relations = new WeakMap<RuleInput, Relation | null>();

/** Both the cause and the part's own rule ask for it. */
function sizeRelation(input: RuleInput): Relation | null {
  if (!relations.has(input)) relations.set(input, relationTo(input, computedTokens(input.sample)));
  return relations.get(input) ?? null;
}

const recorded = (tokens: Float64Array) => pick(tokens, (row) => tokens[row]! >= 0);

/** A request without a count is taken to be of the usual size. */
const filledTokens = (sample: Sample): Float64Array =>
  sample.once('filledTokens', () => {
    const tokens = computedTokens(sample);
    const usual = median(thinned(recorded(tokens)));
    return column(tokens.length, (row) => (tokens[row]! >= 0 ? tokens[row]! : usual));
  });

/** Two halves of a straight line never quite agree, so a bend must be large, and clear on both sides. */
const BEND = { requests: 15, slopeRatio: 1.5, standardErrors: 3 };

/** Ms per token below and above the mean size, where the second is clearly the steeper. */
function upwardBend({ ms }: RuleInput, tokens: Float64Array) {
  const knee = mean(recorded(tokens));
  const [below, above] = [false, true].map((side) =>
    fitLine(
      tokens.map((count) => (count > knee === side ? count : NaN)),
      ms,
    ),
  );
  if (!below || !above || Math.min(below.n, above.n) < BEND.requests || above.slope < BEND.slopeRatio * below.slope)
    return null;
  const isClear = above.slope - below.slope > BEND.standardErrors * Math.hypot(above.slopeError, below.slopeError);
  return isClear ? { knee, below: Math.max(0, below.slope), above: above.slope } : null;
}

function sizeEvidence({ contrast, sample, affected, cohort }: RuleInput) {
  const tokens = filledTokens(sample);
  if (contrast.baseline) {
    const args = {
      tokens: Math.round(focusMean(contrast, tokens)),
      others: Math.round(baselineMean(contrast, tokens)),
    };
    const sentence = phrase(
      'input-size.tokens',
      'Their prompts average {tokens} uncached tokens, against {others}.',
      args,
    );
    return about(affected, sentence);
  }
  // Under a title that names a cohort, "their" means that cohort's.
  const args = { tokens: Math.round(weightedMean(tokens, cohort?.members ?? contrast.focus)) };
  const sentence = phrase('input-size.typical-tokens', 'Their prompts average {tokens} uncached tokens.', args);
  return about(cohort ? sample.where((row) => cohort.members[row]) : affected, sentence);
}

function documentEvidence(sample: Sample, tokens: Float64Array) {
  const documents = sample.documentCounts;
  const [xs, ys] = [documents, tokens].map((values) => pick(values, (row) => documents[row]! + tokens[row]! >= 0));
  const line = correlation(xs!, ys!) > CLOSE_CORRELATION && fitLine(xs!, ys!);
  return (
    line &&
    phrase('input-size.documents', 'Each retrieved document adds about {tokens} tokens.', {
      tokens: Math.round(line.slope),
    })
  );
}

export function shorterPromptAdvice(sample: Sample, affected = sample.requests): Advice {
  const isRag = sample.requests.some(
    (request) => request.documentCount !== null || request.metric('retrieval').ms !== null,
  );
  return {
    experiment: {
      title: message('The same questions with half the prompt'),
      vary: isRag
        ? message(
            'Try fewer documents; sentence-level reranking or compression; and staged context, where the best passages go first and more only if needed. Check answer quality each time.',
          )
        : message(
            'Trim or summarise history and instructions, and put the unchanging part first so that it can be cached. Check answer quality.',
          ),
      measurement: halfThePrompt(affected),
    },
    risk: phrase('risk.input-size', 'Trimming context can lower answer quality.'),
  };
}

/** For a model's time that input size does not account for. */
export function sizeCaveat(input: RuleInput) {
  const line = sizeRelation(input);
  const ms = (line?.slope ?? 0) * 1000;
  return line && phrase('input-size.minor', 'Input size plays a smaller part: {ms} for each 1,000 tokens.', { ms });
}

export function missingInputSize(input: RuleInput): MissingEvidence | null {
  if (input.affected.some((request) => request.inputTokens !== null)) return null;
  const sentence = phrase(
    'missing.input-tokens',
    'No token counts are recorded, so long prompts cannot be told from a slow model.',
  );
  return missingInside(input, message('Prompt size'), sentence, inputTokensSnippet(input.affected));
}

function missingQuality({ requests }: Sample): MissingEvidence | null {
  if (requests.some((request) => request.qualityScore !== null)) return null;
  const sentence = phrase(
    'missing.quality',
    'No answer-quality scores are recorded, so the long prompts may be worth their cost.',
  );
  return { ...sentence, title: message('Answer quality'), resolvesMs: null };
}

export const inputSize: CauseRule = {
  cause: 'input-size',
  explain(input) {
    const { sample, suspect, ms } = input;
    if (!['prefill', 'model-call', 'server-wait'].includes(suspect.part) || suspect.mainStep.step === 'reasoning')
      return null;
    const tokens = computedTokens(sample);
    const line = sizeRelation(input);
    if (!line) return null;
    const bend = upwardBend(input, tokens);
    const costOf = (count: number) =>
      bend ? bend.below * Math.min(count, bend.knee) + bend.above * Math.max(0, count - bend.knee) : line.slope * count;
    const filled = filledTokens(sample);
    return {
      ms: column(ms.length, (row) => Math.min(ms[row]!, costOf(filled[row]!))),
      title: message('Long prompts delay the first token'),
      relation: phrase('input-size.slope', 'Each 1,000 input tokens add {perThousandMs}.', {
        perThousandMs: line.slope * 1000,
      }),
      evidenceFor: [
        sizeEvidence(input),
        bend &&
          phrase(
            'input-size.bend',
            'The cost bends upward: {belowMs} for each 1,000 tokens up to {tokens}, and {aboveMs} beyond.',
            {
              belowMs: bend.below * 1000,
              aboveMs: bend.above * 1000,
              tokens: Math.round(bend.knee),
            },
          ),
        documentEvidence(sample, tokens),
      ],
      evidenceAgainst: [line.caveat],
      ...(suspect.part === 'prefill' && { missing: missingQuality(sample) }),
      ...shorterPromptAdvice(sample, input.affected),
    };
  },
};
