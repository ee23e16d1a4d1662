/** What a rule is given, and what it says. */
import type { Maybe } from '../../lists';
import type { RequestRecord } from '../../model/request';
import { message, type Message, type Text } from '../../text/message';
import { formatShare } from '../../text/numbers';
import type { Phrase } from '../../text/phrase';
import type { Cohort } from '../cohorts/search';
import { focusMean, type Contrast } from '../contrast';
import { about } from '../finding';
import type { Measurement } from '../measure-command';
import type { Sample } from '../sample';
import type { Suspect } from '../suspects';
import type { Finding } from '../types';

/** One suspect under one question. */
export interface RuleInput {
  readonly contrast: Contrast;
  readonly sample: Sample;
  readonly suspect: Suspect;
  /** Each request's time in the suspect's steps. */
  readonly ms: Float64Array;
  /** Its mean in the group to explain. */
  readonly focusMs: number;
  readonly cohort: Cohort | null;
  /** The requests of that group in which the suspect shows. */
  readonly affected: readonly RequestRecord[];
  /** How many further suspects `ms` includes, because they share its cause. */
  readonly otherSteps?: number;
}

/** Something that the data cannot show. */
export interface MissingEvidence extends Finding {
  /** How much of a request's wait recording it would place; null where even that is unknown. */
  readonly resolvesMs: number | null;
}

/** Whole sentences. The sample size is added from the observed spread. */
export interface Experiment {
  readonly title: Text;
  readonly vary: Message;
  /** Left out: questions, model, output cap, concurrency and cache state. */
  readonly hold?: Message;
  /** Left out: the time falls by less than half of what the hypothesis explains. */
  readonly refutedIf?: Message;
  /** Where `ttft-lens measure` can run it. */
  readonly measurement?: Measurement;
}

/** What an experiment on a service holds fixed, where the model plays no part in it. */
export const HOLD_TRAFFIC = message('Hold fixed: the requests, their rate and the version.');

export interface Advice {
  readonly experiment: Experiment;
  readonly risk: Phrase;
  /** It is what could be said of this kind of step in any set, slow or not. */
  readonly isAnyStepAdvice?: boolean;
}

/** All that a rule has to say about a suspect, beyond the figures that every hypothesis has. */
export interface RuleOutput extends Advice {
  readonly title: Text;
  readonly evidenceFor?: readonly Maybe<Finding>[];
  readonly evidenceAgainst?: readonly Maybe<Finding>[];
  readonly missing?: Maybe<MissingEvidence>;
}

/** The rule for a ledger part. `place` completes "requests spend 2 s in …". */
export type PartRule = (input: RuleInput) => RuleOutput & { readonly place: Text };

export interface Explanation extends RuleOutput {
  /** How much of each request's time in the suspect the cause accounts for. */
  readonly ms: Float64Array;
  /** The relation, in one sentence. Unless it has `missing` evidence of its own, the part's stands. */
  readonly relation: Phrase;
}

/** A cause behind a part. It replaces the part's hypothesis where it accounts for over half of it. */
export interface CauseRule {
  /** Left out where the part's own name still says it best. */
  readonly cause?: string;
  /** It acts on several parts at once, which then make one hypothesis. */
  readonly spansParts?: boolean;
  /** The labels that it is about. Its title then needs no cohort by those. */
  readonly labels?: readonly string[];
  explain(input: RuleInput): Explanation | null;
}

/** What the data cannot show about the inside of a suspect. Recording it would place all of the suspect's time. */
export const missingInside = (
  input: RuleInput,
  title: Text,
  sentence: Phrase,
  snippet?: Finding['snippet'],
): MissingEvidence => ({
  ...about(input.affected, sentence),
  title,
  snippet,
  resolvesMs: input.focusMs,
});

/** The title where the question is what the whole wait is made of. `name` opens the sentence. */
export function shareTitle({ contrast, sample, focusMs }: RuleInput, name: Text): Text {
  const args = { name, share: formatShare(Math.min(1, focusMs / focusMean(contrast, sample.waitMs))) };
  return sample.isLowerBound
    ? message('{name} takes {share} of the known wait', args)
    : message('{name} takes {share} of the wait', args);
}
