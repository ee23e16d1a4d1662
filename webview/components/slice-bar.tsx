import type { Bar, BarPiece } from '../../src/core/stats/slice-bars';
import { formatMs } from '../../src/core/text/numbers';
import { PART_NAMES, sliceTitle } from '../../src/core/text/names';
import { t } from '../../src/core/text/translate';
import type { Range } from '../../src/protocol/view-state';
import { textWidth } from '../text';
import { evidenceLine } from './figure';
import { sliceCode, sliceFill } from './slices';
import { tipOf } from './tooltip';

/** A zoomed bar draws only some of a piece. */
type Drawn = BarPiece & { readonly drawnMs: number };

/** Neighbouring pieces of the same slices. */
interface Run {
  readonly code: string;
  readonly pieces: Drawn[];
  ms: number;
  drawnMs: number;
}

const overlapMs = ([from, to]: Range, startMs: number, ms: number) =>
  Math.max(0, Math.min(to, startMs + ms) - Math.max(from, startMs));

function runsOf(pieces: readonly BarPiece[], shownMs: Range): Run[] {
  const runs: Run[] = [];
  let startMs = 0;
  for (const piece of pieces) {
    const code = sliceCode(piece.slices);
    if (runs.at(-1)?.code !== code) runs.push({ code, pieces: [], ms: 0, drawnMs: 0 });
    const [run, drawnMs] = [runs.at(-1)!, overlapMs(shownMs, startMs, piece.ms)];
    run.pieces.push({ ...piece, drawnMs });
    run.ms += piece.ms;
    run.drawnMs += drawnMs;
    startMs += piece.ms;
  }
  return runs;
}

export const knownMs = (bar: Bar): number => bar.pieces.reduce((total, { ms }) => total + ms, 0);

function Caption({ options, width }: { options: readonly string[]; width: number }) {
  const text = options.find((option) => textWidth(option) <= width);
  return text ? <span class="caption">{text}</span> : null;
}

/** `POST /collections/docs/search` is `search` where there is little room. */
const lastWord = (label: string) => label.split(/[/ ]/).findLast((word) => /^\w/.test(word)) ?? label;

function pieceCaptions({ label, ms }: BarPiece): string[] {
  const names = label === null ? [t('Smaller steps')] : label.includes('/') ? [label, lastWord(label)] : [label];
  return [...names.map((name) => `${name} ${formatMs(ms)}`), formatMs(ms)];
}

function runCaptions({ code, pieces, ms }: Run): string[] {
  const total = `${code} ${formatMs(ms)}`;
  const main = pieces.find((piece) => piece.ms > ms / 2);
  if (!main?.label) return [total, code];
  const names = main.ms > 0.98 * ms ? [main.label] : pieceCaptions(main).slice(0, -1);
  return [...names.map((name) => `${total} · ${name}`), total, code];
}

export const pieceTip = ({ label, part, slices, ms, evidence }: BarPiece): string =>
  tipOf(
    `${label ?? t('Smaller steps')} · ${formatMs(ms)}`,
    [sliceTitle(slices), part && t(PART_NAMES[part])].filter(Boolean).join(' · '),
    evidenceLine(evidence),
  );

const percent = (ms: number, ofMs: number) => `${ofMs > 0 ? (100 * ms) / ofMs : 0}%`;

interface SliceBarProps {
  readonly bar: Bar;
  /** What the whole width stands for. */
  readonly maxMs: number;
  /** The time at the left edge, where that is not the bar's start. */
  readonly fromMs?: number;
  /** The whole width in pixels. With it the bar is tall, and has captions where they fit. */
  readonly width?: number;
}

export function SliceBar({ bar, maxMs, fromMs = 0, width }: SliceBarProps) {
  const shownMs: Range = [fromMs, fromMs + maxMs];
  const runs = runsOf(bar.pieces, shownMs);
  const unresolvedMs = overlapMs(shownMs, knownMs(bar), bar.unresolvedMs);
  const pixels = (ms: number) => ((width ?? 0) * ms) / maxMs;
  const unresolved = formatMs(bar.unresolvedMs);
  const somewhere = t('first content is somewhere in these {duration}', { duration: unresolved });
  const spoken = [
    ...runs.map(({ code, ms }) => `${code} ${formatMs(ms)}`),
    ...(bar.unresolvedMs > 0 ? [somewhere] : []),
  ];
  // One slice alone says little, so its steps are named instead.
  const bySteps = runs.length === 1 && bar.pieces.some(({ label }) => label !== null);
  return (
    <div
      class={width === undefined ? 'slice-bar' : 'slice-bar tall'}
      role="img"
      aria-label={spoken.join(', ') || '0 ms'}
    >
      {fromMs < 0 && <div class="run" style={{ width: percent(-fromMs, maxMs) }} />}
      {runs.map((run) => (
        <div
          class={run.pieces[0]!.slices.length > 1 ? 'run shared' : 'run'}
          style={{ width: percent(run.drawnMs, maxMs), background: sliceFill(run.pieces[0]!.slices) }}
        >
          {run.pieces.map((piece) => (
            <div class="piece" style={{ width: percent(piece.drawnMs, run.drawnMs) }} data-tip={pieceTip(piece)}>
              {bySteps && <Caption width={pixels(piece.drawnMs)} options={pieceCaptions(piece)} />}
            </div>
          ))}
          {!bySteps && <Caption width={pixels(run.drawnMs)} options={runCaptions(run)} />}
        </div>
      ))}
      {unresolvedMs > 0 && (
        <div
          class="run unresolved"
          style={{ width: percent(unresolvedMs, maxMs) }}
          data-tip={tipOf(
            `${t('Unresolved')} · ${unresolved}`,
            t('The first content came at some moment in this time. The rest of it is decoding.'),
          )}
        >
          <Caption width={pixels(unresolvedMs) - 8} options={[somewhere, `? ${unresolved}`]} />
        </div>
      )}
    </div>
  );
}
