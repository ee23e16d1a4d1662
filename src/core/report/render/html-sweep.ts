/** A sweep's P50 and P95 against its loads, in SVG. */
import { scaleLinear, scaleLog } from 'd3-scale';
import { message } from '../../text/message';
import { budgetName, CURVES, levelWaitText, sweepPath, sweepTitle, type Sweep } from '../../views/sweep';
import { dotted } from '../document';
import { markup, type Markup } from './markup';

const [WIDTH, HEIGHT, LEFT, BOTTOM, TOP] = [720, 250, 64, 24, 34];
const COLORS = { p50Ms: '#999', p95Ms: 'CanvasText' };
/** The labels of more loads than this would touch. */
const MOST_TICKS = 10;

export function sweepMarkup(sweep: Sweep): Markup {
  const { levels, axis, budget } = sweep;
  const x = scaleLinear([-0.5, levels.length - 0.5], [LEFT, WIDTH]);
  const scale = (axis.log ? scaleLog() : scaleLinear()).domain(axis.domain).range([HEIGHT - BOTTOM, TOP]);
  const y = (ms: number | null) => (ms === null ? TOP / 3 : scale(ms));
  const row = (ms: number | null) =>
    markup`<path class="grid" d="M${LEFT} ${y(ms)}H${WIDTH}"/><text x="${LEFT - 6}" y="${y(ms) + 4}" text-anchor="end">${levelWaitText(ms)}</text>`;
  const ticksMs = scale.ticks(4).filter((ms) => !axis.log || /^[13]0*$/.test(String(ms)));
  const stride = Math.ceil(levels.length / MOST_TICKS);
  const ticks = levels.map(
    ({ tick }, at) =>
      at % stride === 0 && markup`<text x="${x(at)}" y="${HEIGHT - 6}" text-anchor="middle">${tick}</text>`,
  );
  const limit =
    budget &&
    markup`<path stroke="#d55e00" stroke-dasharray="5 4" d="M${LEFT} ${y(budget.limitMs)}H${WIDTH}"/><text x="${LEFT + 4}" y="${y(budget.limitMs) - 5}">${budgetName(budget)}</text>`;
  const curves = CURVES.map(({ key, name }) => {
    const dots = levels.map(
      (level, at) =>
        markup`<circle cx="${x(at)}" cy="${y(level[key])}" r="3.5" stroke="${COLORS[key]}" fill="${level[key] === null ? 'none' : COLORS[key]}"><title>${dotted([level.name, name, levelWaitText(level[key])])}</title></circle>`,
    );
    return markup`<path class="line" stroke="${COLORS[key]}" d="${sweepPath(levels, key, x, scale)}"/>${dots}`;
  });
  const legend = CURVES.map(({ key, name }) => markup`<span><i style="background:${COLORS[key]}"></i>${name}</span>`);
  const hasUnanswered = levels.some(({ p95Ms }) => p95Ms === null);
  return markup`<figure class="wide"><svg viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="${sweepTitle(sweep)}">${ticksMs.map(row)}${hasUnanswered && row(null)}${ticks}${limit}${curves}</svg><p class="legend">${legend}${axis.log && markup`<span>${message('log scale')}</span>`}</p></figure>`;
}
