import { translatable } from '../../src/core/text/message';
import type { PlotKey } from '../../src/protocol/view-state';
import type { Unit } from './axes';

interface PlotKind {
  readonly title: string;
  /** What the axes hold. `{figure}` is the name of the scope. */
  readonly axes: string;
  readonly xUnit: Unit;
  readonly whenEmpty: string;
}

export const PLOT_KINDS: Record<PlotKey, PlotKind> = {
  time: {
    title: translatable('Over time'),
    axes: translatable('{figure} by start time (UTC)'),
    xUnit: 'time',
    whenEmpty: translatable('These requests carry no start time.'),
  },
  distribution: {
    title: translatable('Distribution'),
    axes: translatable('Number of requests by wait ({figure})'),
    xUnit: 'ms',
    whenEmpty: translatable('No request here can be timed.'),
  },
  inputTokens: {
    title: translatable('Input tokens'),
    axes: translatable('{figure} by input tokens'),
    xUnit: 'count',
    whenEmpty: translatable('Input tokens are not recorded. Record gen_ai.usage.input_tokens on the model call.'),
  },
  inFlight: {
    title: translatable('In flight'),
    axes: translatable('{figure} by requests in flight at its start'),
    xUnit: 'count',
    whenEmpty: translatable('These requests carry no start time.'),
  },
  stalls: {
    title: translatable('Stalls over time'),
    axes: translatable('Longest gap between chunks by start time (UTC)'),
    xUnit: 'time',
    whenEmpty: translatable('This needs start times, and the times of single chunks.'),
  },
  tokenTime: {
    title: translatable('Time per token against context length'),
    axes: translatable('Time per output token by input tokens'),
    xUnit: 'count',
    whenEmpty: translatable('This needs the first and the last content, and both token counts.'),
  },
};
