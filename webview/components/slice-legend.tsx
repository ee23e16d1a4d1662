import { type Bar, type BarPiece } from '../../src/core/views/bars';
import { sliceFill, sliceCode, sliceTitle } from '../../src/core/views/slices';
import { t, words } from '../language';

export function FillLegend({ fills }: { fills: readonly BarPiece['slices'][] }) {
  const distinct = new Map(fills.filter((slices) => slices.length > 0).map((slices) => [sliceCode(slices), slices]));
  return [...distinct]
    .sort(([a], [b]) => a.length - b.length || a.localeCompare(b))
    .map(([code, slices]) => (
      <span key={code} class="legend-item">
        <span class="swatch" style={{ background: sliceFill(slices) }} />
        {words(sliceTitle(slices))}
      </span>
    ));
}

/** Names every fill that these bars use. */
export function SliceLegend({ bars }: { bars: readonly Bar[] }) {
  return (
    <>
      <FillLegend fills={bars.flatMap((bar) => bar.pieces.map(({ slices }) => slices))} />
      {bars.some((bar) => bar.unresolvedMs > 0) && (
        <span class="legend-item">
          <span class="swatch unresolved" />
          {t('Unresolved: T4 and decoding')}
        </span>
      )}
    </>
  );
}
