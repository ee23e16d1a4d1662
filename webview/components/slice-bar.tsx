import { message } from '../../src/core/text/message';
import { formatMs } from '../../src/core/text/numbers';
import { PART_NAMES } from '../../src/core/text/names';
import { type Bar, type BarPiece, knownMs, runsOf, type Run } from '../../src/core/views/bars';
import { sliceFill, sliceCode, sliceTitle } from '../../src/core/views/slices';
import type { Range } from '../../src/protocol/view-state';
import { t, words } from '../language';
import { textWidth } from '../text';
import { evidenceLine } from './figure';
import { tipOf } from './tooltip';

/** A zoomed bar draws only some of a piece. */
type Drawn = BarPiece & { readonly drawnMs: number };

const overlapMs = ([from, to]: Range, startMs: number, ms: number) =>
  Math.max(0, Math.min(to, startMs + ms) - Math.max(from, startMs));

function drawnIn(pieces: readonly BarPiece[], shownMs: Range): Drawn[] {
  let endMs = 0;
  return pieces.map((piece) => ({ ...piece, drawnMs: overlapMs(shownMs, (endMs += piece.ms) - piece.ms, piece.ms) }));
}

function Caption({ options, width }: { options: readonly string[]; width: number }) {
  const text = options.find((option) => textWidth(option) <= width);
  return text ? <span class="caption">{text}</span> : null;
}

/** A step that is this much of its run is named without a time of its own, which would repeat the run's. */
const WHOLE_RUN_SHARE = 0.98;

const pieceName = ({ name }: BarPiece) => words(name ?? message('Smaller steps'));

/** `POST /collections/docs/search` is `search` where there is little room. */
const lastWord = (label: string) => label.split(/[/ ]/).findLast((word) => /^\w/.test(word)) ?? label;

function pieceCaptions(piece: BarPiece): string[] {
  const [label, { ms }] = [pieceName(piece), piece];
  const names = label.includes('/') ? [label, lastWord(label)] : [label];
  return [...names.map((name) => `${name} ${formatMs(ms)}`), formatMs(ms)];
}

function runCaptions({ slices, pieces, ms }: Run): string[] {
  const code = sliceCode(slices);
  const total = `${code} ${formatMs(ms)}`;
  const main = pieces.find((piece) => piece.ms > ms / 2);
  if (!main?.name) return [total, code];
  const names = main.ms > WHOLE_RUN_SHARE * ms ? [pieceName(main)] : pieceCaptions(main).slice(0, -1);
  return [...names.map((name) => `${total} · ${name}`), total, code];
}

export const pieceTip = ({ name, part, slices, ms, evidence }: BarPiece): string =>
  tipOf(
    `${name ? words(name) : t('Smaller steps')} · ${formatMs(ms)}`,
    [words(sliceTitle(slices)), part && t(PART_NAMES[part])].filter(Boolean).join(' · '),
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
  const runs = runsOf(drawnIn(bar.pieces, shownMs)).map((run) => ({
    ...run,
    drawnMs: run.pieces.reduce((sum, { drawnMs }) => sum + drawnMs, 0),
  }));
  const unresolvedMs = overlapMs(shownMs, knownMs(bar), bar.unresolvedMs);
  const pixels = (ms: number) => ((width ?? 0) * ms) / maxMs;
  const unresolved = formatMs(bar.unresolvedMs);
  const somewhere = t('first content is somewhere in these {duration}', { duration: unresolved });
  const spoken = [
    ...runs.map(({ slices, ms }) => `${sliceCode(slices)} ${formatMs(ms)}`),
    ...(bar.unresolvedMs > 0 ? [somewhere] : []),
  ];
  // One slice alone says little, so its steps are named instead.
  const bySteps = runs.length === 1 && bar.pieces.some(({ name }) => name !== null);
  return (
    <div
      class={width === undefined ? 'slice-bar' : 'slice-bar tall'}
      role="img"
      aria-label={spoken.join(', ') || '0 ms'}
    >
      {fromMs < 0 && <div class="run" style={{ width: percent(-fromMs, maxMs) }} />}
      {runs.map((run) => (
        <div
          class={run.slices.length > 1 ? 'run shared' : 'run'}
          style={{ width: percent(run.drawnMs, maxMs), background: sliceFill(run.slices) }}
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
