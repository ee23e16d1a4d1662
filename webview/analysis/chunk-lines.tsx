import { scaleLinear } from 'd3';
import { translatable } from '../../src/core/text/message';
import { formatCount, formatMs } from '../../src/core/text/numbers';
import { METRIC_NAMES } from '../../src/core/text/names';
import type { ChunkLine } from '../../src/protocol/replies';
import type { RequestRef } from '../../src/protocol/view-state';
import { evidenceLine, Figure } from '../components/figure';
import { Note, Section, Waiting } from '../components/section';
import { useCanvas, type Painter } from '../hooks/use-canvas';
import { useQuery } from '../hooks/use-query';
import { useSize } from '../hooks/use-size';
import { t } from '../language';
import { RulerLabels } from '../plots/axes';
import { textWidth } from '../text';

const HEIGHT = 26;

const PLACES: Record<ChunkLine['seenAt'], string> = {
  'model-call': translatable('{count} chunks from the model'),
  server: translatable('{count} chunks leaving the server'),
  client: translatable('{count} chunks at the client'),
};

function Line({ line, x, width }: { line: ChunkLine; x: (ms: number) => number; width: number }) {
  const paint: Painter = (context, color) => {
    context.fillStyle = color('foreground');
    context.globalAlpha = 0.7;
    for (const ms of line.offsetsMs) context.fillRect(x(ms), 3, 1, HEIGHT - 6);
  };
  const canvas = useCanvas(width, HEIGHT, paint, [line]);
  const title = t(PLACES[line.seenAt], { count: formatCount(line.chunks) });
  return (
    <div data-tip={evidenceLine(line.evidence)}>
      <div class="muted">{title}</div>
      <div class="chunk-line" role="img" aria-label={title}>
        <canvas ref={canvas} />
        {line.stallsMs.map(([from, to]) => {
          const text = t('stall of {duration}', { duration: formatMs(to - from) });
          const pixels = x(to) - x(from);
          return (
            <div class="stall" style={{ left: `${x(from) + 1}px`, width: `${pixels - 1}px` }} data-tip={text}>
              {textWidth(text) < pixels && text}
            </div>
          );
        })}
      </div>
    </div>
  );
}

/** When each chunk of one answer passed, counted from the first. */
export function ChunkLines({ request }: { request: RequestRef }) {
  const answer = useQuery('requestStream', request);
  const { ref, width } = useSize();
  const stream = answer.data;
  if (!stream) return <Waiting answer={answer} />;
  const domain = [0, Math.max(1, ...stream.lines.map(({ lengthMs }) => lengthMs))] as const;
  const x = scaleLinear()
    .domain(domain)
    .range([0, width - 1]);
  return (
    <Section title={t('Chunks of the selected request')}>
      <div class="legend">
        {stream.outputTokens !== null && (
          <span>{t('{count} output tokens', { count: formatCount(stream.outputTokens) })}</span>
        )}
        {stream.metrics.map(({ metric, measure }) => (
          <span data-tip={t(METRIC_NAMES[metric].formula)}>
            {t(METRIC_NAMES[metric].name)}: <Figure measure={measure} />
          </span>
        ))}
      </div>
      {stream.lines.length === 0 ? (
        <Note>
          {stream.isLoadTest
            ? t('The times of single chunks are not recorded.')
            : t(
                "The times of its chunks are not recorded. Record ttft.chunk_offsets_ms on the model call, or open a HAR from Chrome's DevTools.",
              )}
        </Note>
      ) : (
        <div ref={ref}>
          {stream.lines.map((line) => (
            <Line {...{ line, x, width }} />
          ))}
          <div class="track ruler" aria-hidden="true">
            <RulerLabels rangeMs={domain} width={width} />
          </div>
        </div>
      )}
    </Section>
  );
}
