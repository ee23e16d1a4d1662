/** A hypothesis together with what follows from it, and how those become the last three lists. */
import { distinctBy } from '../lists';
import { sampleSize } from '../stats/distributions';
import { english, message, type Text } from '../text/message';
import { phrase, type Phrase } from '../text/phrase';
import { conditionsText, labelConditions } from './cohorts/describe';
import type { Cohort, Window } from './cohorts/search';
import { paragraph } from './finding';
import { measureCommand } from './measure-command';
import type { Advice, MissingEvidence } from './rules/rule';
import type { Diagnosis, Finding, Hypothesis } from './types';

export interface RankedHypothesis extends Advice {
  readonly hypothesis: Hypothesis;
  readonly missingEvidence: readonly MissingEvidence[];
  /** The standard deviation of the time in question among the affected requests. */
  readonly spreadMs: number;
  /** It says something that would not fit any set. Left out: unless it is weak. */
  readonly singlesOut?: boolean;
  /** Where it is about a step or a service: each request's time there, and who is in its cohort. */
  readonly suspect?: { readonly name: Text; readonly ms: Float64Array; readonly members?: Cohort['members'] };
  /** Where it is confined to a window: how it reads once an earlier hypothesis has described that episode. */
  readonly episode?: { readonly window: Window; readonly title: Text; readonly sentence: Phrase };
}

const singlesOut = (entry: RankedHypothesis) => entry.singlesOut ?? entry.hypothesis.strength !== 'weak';

export function episodeOf(cohort: Cohort | null, title: Text, sentence: Phrase): RankedHypothesis['episode'] {
  if (!cohort?.window || labelConditions(cohort).length > 0) return undefined;
  return { window: cohort.window, title: message('{title}, in the same episode', { title }), sentence };
}

function tellingEachEpisodeOnce(ranked: readonly RankedHypothesis[]): Hypothesis[] {
  const overlap = (a: Window, b: Window) => a.fromEpochMs <= b.toEpochMs && b.fromEpochMs <= a.toEpochMs;
  return ranked.map(({ hypothesis, episode }, rank) => {
    const isTold =
      episode &&
      ranked.slice(0, rank).some((earlier) => earlier.episode && overlap(earlier.episode.window, episode.window));
    return isTold
      ? {
          ...hypothesis,
          title: episode.title,
          followedBy: episode.sentence.followedBy,
        }
      : hypothesis;
  });
}

const MAX_ADVICE = 3;
const MAX_MISSING = 4;

function experimentOf(entry: RankedHypothesis): Finding {
  const { hypothesis, experiment, spreadMs } = entry;
  const { title, vary, hold, refutedIf, measurement } = experiment;
  const changeMs = hypothesis.explainsMs / 2;
  const count = sampleSize(spreadMs, changeMs);
  const labels = hypothesis.where.filter(({ key }) => key !== 'time');
  const sentences = [
    vary,
    labels.length > 0 &&
      phrase('experiment.cohort', 'Use requests where {cohort}.', { cohort: conditionsText(labels) }),
    hold ?? phrase('experiment.hold', 'Hold fixed: questions, model, output cap, concurrency and cache state.'),
    phrase('experiment.size', 'Run {count} requests a side.', { count }),
    !refutedIf && phrase('experiment.expected', 'Expect up to {ms} less.', { ms: hypothesis.explainsMs }),
    refutedIf ?? phrase('experiment.refuted', 'Refuted if the sides differ by less than {changeMs}.', { changeMs }),
    measurement &&
      phrase('experiment.command', 'This command times it against an OpenAI-compatible or Anthropic endpoint.'),
  ];
  const snippet = measurement && measureCommand(measurement, count);
  return {
    ...paragraph(`experiment.${hypothesis.cause}`, sentences),
    title,
    requests: hypothesis.requests,
    snippet,
    isGeneral: !singlesOut(entry),
  };
}

/** These say the same of whichever hypothesis they stand under. */
const GENERAL_CAVEATS = ['cohort.one-episode', 'cohort.twins', 'unresolved.larger'];

/** Two questions often point at one suspect. Its evidence is given once. */
function withoutRepeats(hypotheses: readonly Hypothesis[]): Hypothesis[] {
  const said = new Set<string>();
  return hypotheses.map((hypothesis) => {
    const key = (finding: Finding) =>
      (GENERAL_CAVEATS.includes(finding.id) ? '' : `${hypothesis.cause} ${hypothesis.subject} `) + english(finding);
    const fresh = (findings: readonly Finding[]) => findings.filter((one) => !said.has(key(one)) && said.add(key(one)));
    const evidenceFor = fresh(hypothesis.evidenceFor);
    return {
      ...hypothesis,
      // Its strength rests on something, even if that was said before.
      evidenceFor: evidenceFor.length > 0 ? evidenceFor : hypothesis.evidenceFor.slice(0, 1),
      evidenceAgainst: fresh(hypothesis.evidenceAgainst),
    };
  });
}

/** The best hypothesis of each question, and then the runners-up that are more than weak. */
function worthActingOn(ranked: readonly RankedHypothesis[]): RankedHypothesis[] {
  const best = distinctBy(ranked, (entry) => entry.hypothesis.question);
  const others = ranked.filter((entry) => entry.hypothesis.strength !== 'weak');
  const chosen = distinctBy([...best, ...others], (entry) => english(entry.experiment.title)).slice(0, MAX_ADVICE);
  return ranked.filter((entry) => chosen.includes(entry));
}

/** Those of known size by that size, then the others. The last place is kept for what no figure can size. */
function orderedBySize(missingEvidence: readonly MissingEvidence[]): Finding[] {
  const distinct = distinctBy(missingEvidence, english);
  const unsized = distinct.filter((missing) => missing.resolvesMs === null);
  const sized = distinct.filter((missing) => missing.resolvesMs !== null).sort((a, b) => b.resolvesMs! - a.resolvesMs!);
  return [...sized.slice(0, MAX_MISSING - Math.min(1, unsized.length)), ...unsized]
    .slice(0, MAX_MISSING)
    .map(({ resolvesMs, ...missing }) =>
      resolvesMs === null ? missing : { ...missing, args: { ...missing.args, resolvesMs: Math.round(resolvesMs) } },
    );
}

/** `ranked` is in the order to show. `missingEvidence` is what does not depend on a hypothesis. */
export function assemble(
  observations: readonly Finding[],
  ranked: readonly RankedHypothesis[],
  missingEvidence: readonly MissingEvidence[],
): Diagnosis {
  const acted = worthActingOn(ranked);
  const advised = ranked.map((entry) =>
    singlesOut(entry) ? { ...entry, hypothesis: { ...entry.hypothesis, toTry: entry.experiment.vary } } : entry,
  );
  return {
    observations,
    hypotheses: withoutRepeats(tellingEachEpisodeOnce(advised)),
    missingEvidence: orderedBySize([...missingEvidence, ...acted.flatMap((entry) => entry.missingEvidence)]),
    experiments: acted.map(experimentOf),
    risks: distinctBy(
      acted.map((entry) => ({ ...entry.risk, isGeneral: !singlesOut(entry) })),
      (risk) => risk.id,
    ),
  };
}
