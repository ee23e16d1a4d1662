import type { TimelineMark } from '../../src/core/model/timeline';
import type { MarkKey } from '../../src/core/model/timeline';
import { translatable } from '../../src/core/text/message';
import { formatMs } from '../../src/core/text/numbers';
import { evidenceLine } from '../components/figure';
import { tipOf } from '../components/tooltip';
import { t } from '../language';
import { within } from '../plots/axes';
import { textWidth } from '../text';

export const MARK_NAMES: Record<MarkKey, string> = {
  t0: translatable('the application receives the request'),
  t1: translatable('retrieval starts'),
  t2: translatable('retrieval ends'),
  t3: translatable('the answering call is sent'),
  t4: translatable('first content received from the model'),
  t5: translatable('first content forwarded'),
  t6: translatable('last content forwarded'),
  t7: translatable('first content painted'),
};

interface MarksProps {
  readonly marks: readonly TimelineMark[];
  readonly isVoice: boolean;
  readonly x: (ms: number) => number;
  readonly width: number;
}

const shown = ({ marks, x, width }: MarksProps) =>
  marks.filter(({ atMs }) => x(atMs) >= -0.5 && x(atMs) <= width + 0.5).sort((a, b) => a.atMs - b.atMs);

const markText = ({ key, exact }: TimelineMark) => (exact ? key : `${key}≥`);

/** A spoken turn's wait begins at t0, whether or not a request arrives then. */
const markName = (key: MarkKey, atMs: number, isVoice: boolean) =>
  isVoice && key === 't0' && atMs === 0 ? t('the wait for the spoken answer begins') : t(MARK_NAMES[key]);

const markTip = ({ key, atMs, exact, evidence }: TimelineMark, isVoice: boolean) =>
  tipOf(`${key} ${exact ? '=' : '≥'} ${formatMs(atMs)}: ${markName(key, atMs, isVoice)}`, evidenceLine(evidence));

/** Labels that would overlap are pushed aside, first to the right and then back from the edge. */
export function MarkLabels(props: MarksProps) {
  const labels = shown(props).map((mark) => {
    const text = markText(mark);
    return { mark, text, half: textWidth(text) / 2 - 3, left: within(props.x(mark.atMs), text, props.width) };
  });
  labels.reduce((edge, label) => (label.left = Math.max(label.left, edge + label.half)) + label.half, -Infinity);
  labels.reduceRight((edge, label) => (label.left = Math.min(label.left, edge - label.half)) - label.half, props.width);
  return labels.map(({ mark, text, left }) => (
    <span
      class="axis-label mark-label"
      style={{ left: `${left}px` }}
      tabIndex={0}
      data-tip={markTip(mark, props.isVoice)}
    >
      {text}
    </span>
  ));
}

export const MarkLines = (props: MarksProps) => (
  <div class="mark-lines" aria-hidden="true">
    {shown(props).map(({ atMs, exact }) => (
      <div class={exact ? 'mark-line' : 'mark-line inexact'} style={{ left: `${props.x(atMs)}px` }} />
    ))}
  </div>
);
