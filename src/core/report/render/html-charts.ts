/** The pictures of the HTML report, drawn with elements and SVG so that the file needs no script. */
import { scaleLinear, scaleUtc } from 'd3-scale';
import { formatLevel } from '../../series/words';
import { message, type Text } from '../../text/message';
import { formatCount, formatMs, formatShare } from '../../text/numbers';
import { type Bar, barLengthMs } from '../../views/bars';
import { linePath } from '../../views/line-path';
import type { SeriesLine } from '../../views/series';
import { sliceFill, sliceTitle } from '../../views/slices';
import { beginsBeforeWait, durationText, rowName } from '../../views/waterfall';
import { type Block, type Plot, dotted } from '../document';
import { markup, type Markup } from './markup';
import { waterfallView } from './shared';

/** A caption such as "T3 605 ms" needs this much of a bar's width. */
const MIN_CAPTION_PERCENT = 9;
/** Marks nearer to each other than this would overlap. */
const MIN_MARK_GAP_PERCENT = 2;
const UNRESOLVED = message('Unresolved: holds the first content');

function track({ pieces, unresolvedMs }: Bar, scaleMs: number): Markup {
  const percent = (ms: number) => (100 * ms) / scaleMs;
  const drawn = pieces.map(({ slices, name, ms }) => {
    const caption = percent(ms) > MIN_CAPTION_PERCENT && markup`<b>${name ?? sliceTitle(slices)}</b>`;
    const title = dotted([sliceTitle(slices), name, formatMs(ms)]);
    return markup`<span style="width:${percent(ms)}%;background:${sliceFill(slices)}" title="${title}">${caption}</span>`;
  });
  const title = dotted([UNRESOLVED, formatMs(unresolvedMs)]);
  const unresolved =
    unresolvedMs > 0 &&
    markup`<span class="unresolved" style="width:${percent(unresolvedMs)}%" title="${title}"></span>`;
  return markup`<div class="bar">${drawn}${unresolved}</div>`;
}

export function barsMarkup(rows: readonly { name: Text; bar: Bar }[]): Markup {
  const scaleMs = Math.max(1e-3, ...rows.map(({ bar }) => barLengthMs(bar)));
  const fills = new Map(
    rows.flatMap(({ bar }) => bar.pieces.map(({ slices }) => [sliceFill(slices), sliceTitle(slices)])),
  );
  const legend = [...fills].map(([fill, title]) => markup`<span><i style="background:${fill}"></i>${title}</span>`);
  if (rows.some(({ bar }) => bar.unresolvedMs > 0)) {
    legend.push(markup`<span><i class="unresolved"></i>${UNRESOLVED}</span>`);
  }
  const lines = rows.map(({ name, bar }) => markup`<div>${name}</div>${track(bar, scaleMs)}`);
  return markup`<div class="bars">${lines}</div><p class="legend">${legend}</p>`;
}

export function waterfallMarkup({ timeline, unresolvedMs, scaleMs }: Extract<Block, { type: 'waterfall' }>): Markup {
  const { rows, untilMs, note } = waterfallView(timeline, unresolvedMs);
  const percent = (ms: number) => Math.min(100, Math.max(0, (100 * ms) / (scaleMs ?? untilMs)));
  const marks = timeline.marks
    .filter(
      ({ atMs }, at, all) =>
        atMs <= untilMs && (at === 0 || percent(atMs) - percent(all[at - 1]!.atMs) > MIN_MARK_GAP_PERCENT),
    )
    .map(
      ({ key, atMs, exact, evidence }) =>
        markup`<b style="left:${percent(atMs)}%" title="${evidence}">${exact ? '' : '≥'}${key}</b>`,
    );
  const lines = rows.map((row) => {
    const [left, right] = [percent(row.startMs), percent(row.startMs + (row.durationMs ?? 0))];
    const fill = sliceFill(row.criticalMs * 2 >= (row.durationMs ?? 0) ? row.slices : []);
    return markup`<div class="name" style="padding-left:${Math.min(row.depth, 15) * 10}px">${rowName(row)} <small>${row.service}</small></div>
<div class="r">${durationText(row)}</div><div class="lane"><span style="left:${left}%;width:${right - left}%;background:${fill}"></span>${beginsBeforeWait(row) && markup`<b style="left:0">«</b>`}</div>`;
  });
  const ledger = track({ pieces: timeline.segments.filter(({ ms }) => ms > 0), unresolvedMs }, scaleMs ?? untilMs);
  return markup`<div class="waterfall"><div></div><div></div><div class="lane">${marks}</div>
<div>${message('Critical path')}</div><div></div>${ledger}${lines}</div>${note && markup`<p class="note">${note}</p>`}`;
}

const WIDTH = 460;
const HEIGHT = 220;
const LEFT = 56;
const BOTTOM = 24;
const MARGIN = 14;
const SERIES_COLORS = ['var(--T3)', 'var(--T2)'];
const SIDE_COLORS = { before: '#999', after: 'CanvasText' };
const TICK_FORMATS = { ms: formatMs, count: formatCount, share: formatShare };

const STRIP = { height: 64, top: 22, bottom: 6 };

function stripMarkup({ title, name, unit, values, domain }: SeriesLine): Markup {
  const y = scaleLinear(domain, [STRIP.height - STRIP.bottom, STRIP.top]);
  const axis = domain.map(
    (value) =>
      markup`<path class="grid" d="M${LEFT} ${y(value)}H${WIDTH - MARGIN}"/><text x="${LEFT - 6}" y="${y(value) + 4}" text-anchor="end">${formatLevel(unit, value)}</text>`,
  );
  const path = linePath(values, [LEFT, WIDTH - 2 * MARGIN], y);
  return markup`<svg viewBox="0 0 ${WIDTH} ${STRIP.height}" role="img" aria-label="${title}"><title>${name}</title><text x="${LEFT}" y="14">${title}</text>${axis}<path class="line" stroke="CanvasText" d="${path}"/></svg>`;
}

export function plotMarkup({ title, mark, x, y, series, below = [] }: Plot): Markup {
  const points = series.flatMap((one) => one.points);
  const largest = (axis: 0 | 1) => points.reduce((most, point) => Math.max(most, point[axis]), 0) || 1;
  const earliest = points.reduce((least, point) => Math.min(least, point[0]), Infinity);
  const xScale = scaleLinear([x === 'time' ? earliest : 0, largest(0)], [LEFT, WIDTH - 2 * MARGIN]);
  const yScale = scaleLinear([0, largest(1)], [HEIGHT - BOTTOM, MARGIN]).nice(4);
  const withinADay = largest(0) - earliest < 86_400_000;
  const xTicks =
    x === 'time'
      ? scaleUtc(xScale.domain(), [])
          .ticks(4)
          .map((date) => [+date, date.toISOString().slice(...(withinADay ? [11, 19] : [5, 16]))] as const)
      : xScale.ticks(5).map((value) => [value, TICK_FORMATS[x](value)] as const);
  const axes = [
    yScale
      .ticks(4)
      .map(
        (value) =>
          markup`<path class="grid" d="M${LEFT} ${yScale(value)}H${WIDTH - MARGIN}"/><text x="${LEFT - 6}" y="${yScale(value) + 4}" text-anchor="end">${TICK_FORMATS[y](value)}</text>`,
      ),
    xTicks.map(
      ([value, text]) => markup`<text x="${xScale(value)}" y="${HEIGHT - 6}" text-anchor="middle">${text}</text>`,
    ),
  ];
  const colors = series.map(({ side }, at) => (side ? SIDE_COLORS[side] : SERIES_COLORS[at % 2]));
  const paths = series.map(({ points: own }, at) => {
    const steps = own.map(
      ([px, py], index) =>
        markup`${mark === 'dots' || index === 0 ? 'M' : 'L'}${xScale(px)} ${yScale(py)}${mark === 'dots' && 'h0'}`,
    );
    return markup`<path class="${mark}" stroke="${colors[at]}" d="${steps}"/>`;
  });
  const legend = series.map(({ name }, at) => markup`<span><i style="background:${colors[at]}"></i>${name}</span>`);
  return markup`<figure><figcaption>${title}</figcaption><svg viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="${title}">${axes}${paths}</svg>${below.map(stripMarkup)}<p class="legend">${legend}</p></figure>`;
}
