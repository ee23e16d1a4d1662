/** The changes that can be tried, as people write them and read them. */
import { distance } from 'fastest-levenshtein';
import { joined, message, UserError, type Text } from '../text/message';
import type { StepKind } from './graph';

/** `step` is a step's label or a span's name. A `share` of 0.5 is 50%. */
export type Change =
  | { readonly type: 'remove'; readonly step: string }
  | { readonly type: 'scale'; readonly step: string; readonly share: number }
  | { readonly type: 'set'; readonly step: string; readonly ms: number }
  | { readonly type: 'cache'; readonly step: string; readonly share: number }
  | { readonly type: 'parallel'; readonly steps: readonly string[] }
  | { readonly type: 'input-tokens'; readonly share: number };

/** The changes that are offered first. */
export const halving = (step: string): Change => ({ type: 'scale', step, share: 0.5 });
export const HALF_THE_PROMPT: Change = { type: 'input-tokens', share: 0.5 };

export function stepNamesOf(change: Change): readonly string[] {
  if (change.type === 'input-tokens') return [];
  return change.type === 'parallel' ? change.steps : [change.step];
}

const NEAREST_SHOWN = 3;

/** The kinds that a name stands for. Throws a `UserError` with the nearest names where there is none. */
export function kindsNamed(name: string, kinds: readonly StepKind[]): StepKind[] {
  const wanted = name.toLowerCase();
  const byLabel = kinds.filter(({ label, names }) => label === name && names.has(name));
  const found =
    byLabel.length > 0 ? byLabel : kinds.filter(({ names }) => [...names].some((one) => one.toLowerCase() === wanted));
  if (found.length > 0) return found;
  const distanceTo = (other: string) => {
    const lower = other.toLowerCase();
    return distance(wanted, lower) / Math.max(wanted.length, lower.length) - Number(lower.includes(wanted));
  };
  const nearest = [...new Set(kinds.flatMap(({ names }) => [...names]))].sort((a, b) => distanceTo(a) - distanceTo(b));
  if (nearest.length === 0) throw new UserError(message('These requests have no recorded steps to change.'));
  const names = joined(
    nearest.slice(0, NEAREST_SHOWN).map((one) => `"${one}"`),
    ', ',
  );
  throw new UserError(
    message('No step before the first content is called "{name}". The nearest names are {names}.', { name, names }),
  );
}

/** `nameOf` gives a step's name in the reader's language. */
export function changeText(change: Change, nameOf: (step: string) => Text): Text {
  switch (change.type) {
    case 'remove':
      return message('Remove {step}', { step: nameOf(change.step) });
    case 'scale':
      return message('Bring {step} to {share} of its time', { step: nameOf(change.step), share: change.share });
    case 'set':
      return message('Bring {step} to {ms}', { step: nameOf(change.step), ms: change.ms });
    case 'cache':
      return message('Cache {step}, with {share} hits', { step: nameOf(change.step), share: change.share });
    case 'parallel':
      return message('Run together: {steps}', { steps: joined(change.steps.map(nameOf), ', ') });
    case 'input-tokens':
      return message('Bring the prompt to {share} of its tokens', { share: change.share });
  }
}

/** Quoted for a POSIX shell, since a step's name comes from a trace. */
export const quoted = (text: string) => (/^[\w.,=%/:+-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`);

/** The flag of `ttft-lens what-if` that makes this change. */
export function changeFlag(change: Change): string {
  const percent = 'share' in change ? `${Number((change.share * 100).toFixed(2))}%` : '';
  const steps = stepNamesOf(change).join(',');
  const setting = change.type === 'set' ? `${change.ms}ms` : percent;
  return `--${change.type} ${quoted([steps, setting].filter(Boolean).join('='))}`;
}
