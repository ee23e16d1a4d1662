/** The what-if tab. A subset's requests are made ready once, so that a new setting costs only their replay. */
import { sharedBudget } from '../../core/budgets';
import { textOfError } from '../../core/text/message';
import { whatIfView } from '../../core/views/what-if';
import { Recording, stepCosts, whatIf, type Change, type StepCost, type Target } from '../../core/what-if';
import { changeText, halving } from '../../core/what-if/changes';
import { canBeChanged, LEAST_SAVING_MS, overlaps, shorterPrompt } from '../../core/what-if/target';
import { topicOf, type Subset, type Trial, type WhatIfState } from '../../protocol/view-state';
import type { Changeable, Estimate, TrialRow } from '../../protocol/what-if';
import type { Explorer } from './explorer';
import { requestsOf } from './selection';

/** Suggestions fill the list up to this many rows. */
const USUAL_TRIALS = 6;
/** Files with generated span names must not make a reply without end. */
const MAX_NAMES = 1000;
/** Offered where no budget holds. */
const USUAL_TARGET: Target = { ms: 1000, percentile: 95 };

export function recordingOf(explorer: Explorer, subset: Subset): { recording: Recording; steps: StepCost[] } {
  return explorer.remember('recording', [subset.filter, subset.selection], () => {
    const recording = new Recording(explorer.set, requestsOf(explorer, subset));
    return { recording, steps: stepCosts(recording) };
  });
}

export function changeable(explorer: Explorer, subset: Subset): Changeable {
  const { recording, steps } = recordingOf(explorer, subset);
  return {
    steps: steps
      .filter(({ label }, at) => steps.findIndex((other) => other.label === label) === at)
      .map(({ label, name, savedMsIfFree }) => ({ label, name, savedMsIfFree })),
    names: [...new Set(recording.kinds.flatMap(({ names }) => [...names]))].slice(0, MAX_NAMES),
    others: [...shorterPrompt(recording), ...overlaps(recording, steps)],
  };
}

/** Halving each of the costliest steps, a shorter prompt and overlaps: those that save most on their own. */
function suggestionsFor(explorer: Explorer, subset: Subset): Change[] {
  return explorer.remember('suggested changes', [subset.filter, subset.selection], () => {
    const { recording, steps } = recordingOf(explorer, subset);
    const labels = [...new Set(steps.filter(canBeChanged).map(({ label }) => label))].slice(0, USUAL_TRIALS);
    const halved = labels.map(halving);
    return [...halved, ...changeable(explorer, subset).others]
      .filter((change) => problemWith(recording, change) === null)
      .map((change) => ({ change, savedMs: recording.meanSavedMs(recording.waitsMs([change])) }))
      .filter(({ savedMs }) => savedMs >= LEAST_SAVING_MS)
      .sort((a, b) => b.savedMs - a.savedMs)
      .map(({ change }) => change);
  });
}

/** A change outlives the filter under which it was made, and its step may then be gone. */
function problemWith(recording: Recording, change: Change): TrialRow['problem'] {
  try {
    recording.editsOf([change]);
    return null;
  } catch (error) {
    return textOfError(error);
  }
}

function offeredTarget({ set }: Explorer, { counted }: Recording): Target {
  const budget = sharedBudget(set.config, counted);
  return budget ? { ms: budget.limitMs, percentile: budget.percentile } : USUAL_TARGET;
}

function estimateOf(explorer: Explorer, params: Subset & WhatIfState): Estimate {
  const { recording } = recordingOf(explorer, params);
  const { target, isSeeking } = params;
  const given = isSeeking
    ? []
    : params.trials.flatMap(({ change, isOn }) => (isOn && problemWith(recording, change) === null ? change : []));
  // With a target and no change, `whatIf` looks for changes, which is only right when the user asked for that.
  const result = whatIf(recording, given, target && (isSeeking || given.length > 0) ? target : undefined);
  const made = isSeeking ? result.changes.map(({ change }) => change) : given;
  const own: readonly Trial[] = isSeeking ? made.map((change) => ({ change, isOn: true })) : params.trials;
  const topics = new Set(own.map(({ change }) => topicOf(change)));
  const suggested = suggestionsFor(explorer, params)
    .filter((change) => !topics.has(topicOf(change)))
    .slice(0, Math.max(0, USUAL_TRIALS - own.length))
    .map((change) => ({ change, isOn: false }));

  const nameOf = (step: string) => recording.kinds.find(({ label }) => label === step)?.name ?? step;
  const savedMsOf = (change: Change) =>
    result.changes.find((one) => one.change === change)?.savedMs ??
    recording.meanSavedMs(recording.waitsMs([...made, change])) - result.savedMs;
  const trials = [...own, ...suggested].map(({ change, isOn }): TrialRow => {
    const problem = problemWith(recording, change);
    return { change, isOn, problem, text: changeText(change, nameOf), savedMs: problem ? 0 : savedMsOf(change) };
  });
  const { assumptions, experiment, risks } = result;
  return {
    ...whatIfView(recording, result),
    trials,
    assumptions,
    experiment,
    risks,
    isLowerBound: result.before.mean.basis === 'bounded',
    target: target ?? offeredTarget(explorer, recording),
  };
}

export function estimate(explorer: Explorer, params: Subset & WhatIfState): Estimate {
  const { filter, selection, trials, target, isSeeking } = params;
  return explorer.remember('estimate', [filter, selection, trials, target, isSeeking], () =>
    estimateOf(explorer, params),
  );
}
