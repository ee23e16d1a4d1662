import type { Measure } from '../../src/core/model/measure';
import { measureText } from '../../src/core/text/format';
import { translatable } from '../../src/core/text/message';
import { t, words } from '../language';
import { tipOf } from './tooltip';

const BASIS_MEANINGS: Record<Measure['basis'], string> = {
  measured: translatable('Measured on one clock'),
  derived: translatable('Derived from durations, each read on one clock'),
  bounded: translatable('Bounded: the data gives only these limits'),
  unknown: translatable('Not recorded'),
};

export const evidenceLine = (evidence: string | null | undefined) => evidence && t('From: {evidence}', { evidence });

export const measureTip = ({ basis, evidence, missing }: Measure): string =>
  tipOf(t(BASIS_MEANINGS[basis]), evidenceLine(evidence), missing && t(missing));

/** A duration, styled by how sure it is. With `onClick` it leads to its requests. */
export function Figure({ measure, onClick }: { measure: Measure; onClick?: () => void }) {
  const shared = { class: `figure ${measure.basis}`, 'data-tip': measureTip(measure) };
  return onClick && measure.basis !== 'unknown' ? (
    <button type="button" {...shared} onClick={onClick}>
      {words(measureText(measure))}
    </button>
  ) : (
    <span {...shared}>{words(measureText(measure))}</span>
  );
}
