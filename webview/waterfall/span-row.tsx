import { formatCount, formatMs } from '../../src/core/text/numbers';
import { sliceFill, sliceTitle } from '../../src/core/views/slices';
import { durationText } from '../../src/core/views/waterfall';
import type { WaterfallRow } from '../../src/protocol/replies';
import type { Range } from '../../src/protocol/view-state';
import { Icon } from '../components/controls';
import { tipOf } from '../components/tooltip';
import { TreeLabel } from '../components/tree-label';
import { rowStyle } from '../hooks/use-virtual-rows';
import { t, words } from '../language';
import { textWidth } from '../text';

export function expansionOf(row: WaterfallRow): boolean | undefined {
  if (row.repeats > 1) return false;
  return row.hasChildren ? !row.collapsed : undefined;
}

function usualNote({ isUnusual, hasChildren, collapsed, usualMs }: WaterfallRow): string | null {
  // Everything above a slow step is slow too, so only the step is called out.
  if (!isUnusual || (hasChildren && !collapsed)) return null;
  return t('usually {duration}', { duration: formatMs(usualMs!) });
}

function rowTip(row: WaterfallRow): string {
  const single = row.repeats === 1;
  return tipOf(
    `${words(row.name)} · ${words(durationText(row))}`,
    !single && t('{count} like spans, from the first start to the last end', { count: formatCount(row.repeats) }),
    row.criticalMs > 0 &&
      t('{duration} of the wait, in {slice}', { duration: formatMs(row.criticalMs), slice: sliceTitle(row.slices) }),
    single && row.durationMs !== null && t('Self time: {duration}', { duration: formatMs(row.selfMs) }),
    single && row.usualMs !== null && t('Usually: {duration}', { duration: formatMs(row.usualMs) }),
    row.reported && t('A duration that its span reports, not a span of its own'),
  );
}

type Events = WaterfallRow['events'];

/** Marks nearer than this would run together. */
const EVENT_PIXELS = 14;
const EVENTS_NAMED = 5;

/** The events in view, with those that would touch gathered under one mark. */
function clustersOf(events: Events, at: (ms: number) => number, width: number): Events[] {
  const clusters: Events[number][][] = [];
  for (const event of events.toSorted((a, b) => a.atMs - b.atMs)) {
    const [left, last] = [at(event.atMs), clusters.at(-1)];
    if (left < -1 || left > width + 1) continue;
    if (last && left - at(last[0]!.atMs) < EVENT_PIXELS) last.push(event);
    else clusters.push([event]);
  }
  return clusters;
}

const eventsTip = (events: Events): string =>
  tipOf(
    events.length > 1 && t('Several events. Zoom in to tell them apart.'),
    ...events.slice(0, EVENTS_NAMED).map(({ name, atMs }) => `${words(name)} · ${formatMs(atMs)}`),
    events.length > EVENTS_NAMED && '…',
  );

/** After the bar if there is room, else before it, else over its end. */
function besideBar(left: number, right: number, width: number, text: string) {
  const room = textWidth(text) + 8;
  if (width - right > room) return { left: `${Math.max(0, right)}px` };
  return { right: `${left > room ? Math.max(12, width - left) : 12}px` };
}

interface SpanRowProps {
  readonly id: string;
  readonly row: WaterfallRow;
  readonly position: number;
  readonly selected: boolean;
  readonly showService: boolean;
  readonly placeClocks: boolean;
  /** The time in which the first content came, where it is not recorded. */
  readonly unresolvedMs: Range | null;
  readonly x: (ms: number) => number;
  readonly width: number;
  onSelect(): void;
  onToggle(): void;
}

export function SpanRow({
  id,
  row,
  position,
  selected,
  showService,
  placeClocks,
  unresolvedMs,
  x,
  width,
  ...on
}: SpanRowProps) {
  const at = (ms: number) => x(placeClocks ? ms : ms - row.shiftMs);
  // Zoomed far in, a bar can be wider than a browser can draw.
  const clipped = (ms: number) => Math.max(-4, Math.min(width + 4, at(ms)));
  const box = ([from, to]: Range) => ({
    left: `${clipped(from)}px`,
    width: `${Math.max(2, clipped(to) - clipped(from))}px`,
  });
  const endMs = row.startMs + (row.durationMs ?? 0);
  const unusual = at(endMs) > 0 && at(row.startMs) < width ? usualNote(row) : null;
  const classes = ['row', row.onCriticalPath ? '' : 'off-path', row.matches ? 'match' : ''];
  return (
    <div
      id={id}
      class={classes.join(' ')}
      role="row"
      aria-rowindex={position + 1}
      aria-level={row.depth + 1}
      aria-selected={selected}
      aria-expanded={expansionOf(row)}
      style={rowStyle(position)}
      onClick={on.onSelect}
    >
      <TreeLabel
        depth={row.depth}
        expanded={expansionOf(row)}
        label={words(row.name)}
        service={showService ? row.service : null}
        onToggle={on.onToggle}
      >
        {row.failed && <Icon name="error" label={t('Failed')} />}
        {row.isAnsweringCall && <Icon name="sparkle" label={t('The answering call')} />}
        {row.repeats > 1 && <span class="badge">×{formatCount(row.repeats)}</span>}
      </TreeLabel>
      <div class="number" role="gridcell">
        {words(durationText(row))}
      </div>
      <div class="track" role="gridcell" data-tip={rowTip(row)}>
        <div class={row.repeats > 1 ? 'span-bar repeated' : 'span-bar'} style={box([row.startMs, endMs])} />
        {row.critical.map(({ rangeMs, slices }) => (
          <div class="span-bar critical" style={{ ...box(rangeMs), background: sliceFill(slices) }} />
        ))}
        {row.isAnsweringCall && unresolvedMs && <div class="span-bar critical unresolved" style={box(unresolvedMs)} />}
        {clustersOf(row.events, at, width).map((events) => (
          <div
            class={events.length > 1 ? 'event several' : events[0]!.isLog ? 'event log' : 'event'}
            style={{ left: `${at(events[0]!.atMs)}px` }}
            data-tip={eventsTip(events)}
          />
        ))}
        {unusual && (
          <span class="unusual" style={besideBar(at(row.startMs), at(endMs), width, unusual)}>
            {unusual}
          </span>
        )}
        {at(row.startMs) < -1 && (
          <span class="continues earlier" aria-hidden="true">
            «
          </span>
        )}
        {at(endMs) > width + 1 && (
          <span class="continues" aria-hidden="true">
            »
          </span>
        )}
      </div>
    </div>
  );
}
