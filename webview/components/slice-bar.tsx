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

const pieceName = ({ name }: BarPiece) => words(name ?? message('Smaller steps'));

/** `POST /collections/docs/search` is `search` where there is little room. */
const lastWord = (label: string) => label.split(/[/ ]/).findLast((word) => /^\w/.test(word)) ?? label;

/** A name cut shorter than this says nothing. */
const LEAST_NAME_CHARS = 5;

/** The longest first: a name matters more than a time, which the bar's length shows too. */
function pieceCaptions(piece: BarPiece): string[] {
  if (piece.name === null) return [];
  const label = pieceName(piece);
  const names = label.includes('/') ? [label, lastWord(label)] : [label];
  const last = names.at(-1)!;
  const cut = Array.from({ length: last.length - LEAST_NAME_CHARS }, (_, at) => `${last.slice(0, -1 - at).trim()}…`);
  return [...names.map((name) => `${name} ${formatMs(piece.ms)}`), last, ...cut];
}

const runCaptions = ({ slices, ms }: Run): string[] => [`${sliceCode(slices)} ${formatMs(ms)}`, sliceCode(slices)];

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
  // A run is called by its slice only where none of its steps has room for a name.
  const namesSteps = (pieces: readonly Drawn[]) =>
    width !== undefined &&
    pieces.some((piece) => pieceCaptions(piece).some((text) => textWidth(text) <= pixels(piece.drawnMs)));
  return (
    <div
      class={width === undefined ? 'slice-bar' : 'slice-bar tall'}
      role="img"
      aria-label={spoken.join(', ') || '0 ms'}
    >
      {fromMs < 0 && <div class="run" style={{ width: percent(-fromMs, maxMs) }} />}
      {runs.map((run) => (
        <div
          class={`run ${run.slices.length > 1 ? 'shared' : ''} ${namesSteps(run.pieces) ? 'named' : ''}`}
          style={{ width: percent(run.drawnMs, maxMs), background: sliceFill(run.slices) }}
        >
          {run.pieces.map((piece) => (
            <div class="piece" style={{ width: percent(piece.drawnMs, run.drawnMs) }} data-tip={pieceTip(piece)}>
              {width !== undefined && <Caption width={pixels(piece.drawnMs)} options={pieceCaptions(piece)} />}
            </div>
          ))}
          {!namesSteps(run.pieces) && <Caption width={pixels(run.drawnMs)} options={runCaptions(run)} />}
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
