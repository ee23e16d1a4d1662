import { useEffect, useRef } from 'preact/hooks';
import type { AnsweringRule } from '../../src/core/model/request';
import { translatable } from '../../src/core/text/message';
import { formatMs } from '../../src/core/text/numbers';
import { sliceFill, sliceTitle } from '../../src/core/views/slices';
import { durationText } from '../../src/core/views/waterfall';
import type { RowRef } from '../../src/protocol';
import type { SpanCorrection, SpanDetails } from '../../src/protocol/replies';
import { Button, Icon, IconButton, Link } from '../components/controls';
import { More, Note, Waiting } from '../components/section';
import { pieceTip } from '../components/slice-bar';
import { useQuery } from '../hooks/use-query';
import { tell } from '../host';
import { t, words } from '../language';
import { Fields } from './fields';

const ANSWERING_RULES: Record<AnsweringRule, string> = {
  setting: translatable('This is the answering call, because ttft-lens.json names it.'),
  marks: translatable('This is the answering call, because it carries the ttft.* marks.'),
  'output-match': translatable("This is the answering call, because its output matches the request's."),
  'last-call': translatable('This is taken as the answering call: it is the last that does not end in tool calls.'),
  'only-call': translatable('This is the answering call: there is no other.'),
};

const CORRECTIONS: Record<SpanCorrection, string> = {
  'answering-call': translatable('Use as the answering call'),
  'answer-route': translatable('Treat this route as the answer'),
  'model-call': translatable('Treat as a model call'),
  turn: translatable('Treat as a turn'),
};

function Times({ details: { row, ledger, spanId } }: { details: SpanDetails }) {
  const facts = [
    [t('Service'), row.service],
    [t('Starts at'), formatMs(row.startMs)],
    [t('Duration'), words(durationText(row))],
    [t('Self time'), row.durationMs !== null && formatMs(row.selfMs)],
    [t('Usual duration'), row.usualMs !== null && formatMs(row.usualMs)],
    [t('Moved for drawing by'), row.shiftMs !== 0 && formatMs(row.shiftMs)],
    [t('Span id'), spanId],
  ];
  return (
    <dl class="fields">
      {ledger.map((piece) => (
        <>
          <dt>
            <span class="swatch" style={{ background: sliceFill(piece.slices) }} /> {words(sliceTitle(piece.slices))}
          </dt>
          <dd data-tip={pieceTip(piece)}>
            {formatMs(piece.ms)} <span class="muted">{piece.evidence}</span>
          </dd>
        </>
      ))}
      {facts.map(
        ([name, value]) =>
          value && (
            <>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </>
          ),
      )}
    </dl>
  );
}

function Events({ span, events }: { span: RowRef; events: SpanDetails['events'] }) {
  return (
    <details open>
      <summary>{t('Events and logs')}</summary>
      {events.items.map(({ name, offsetMs, isLog, fields, canBeFirstContent }, event) => (
        <details class="event-details">
          <summary>
            <span class="muted">+{formatMs(offsetMs)}</span> {isLog && <Icon name="output" label={t('Log record')} />}{' '}
            {words(name)}
          </summary>
          <Fields span={span} owner={event} fields={fields} />
          {canBeFirstContent && (
            <Link onClick={() => tell('correct', { ...span, kind: 'first-content-event', event })}>
              {t('Use as the first content')}
            </Link>
          )}
        </details>
      ))}
      <More list={events} />
    </details>
  );
}

interface PaneProps {
  readonly span: RowRef;
  readonly answeringRule: AnsweringRule | null;
  readonly whatIfOf?: (label: string) => (() => void) | null;
  onClose(): void;
}

export function SpanDetailsPane({ span, answeringRule, whatIfOf, onClose }: PaneProps) {
  const answer = useQuery('spanDetails', span);
  const details = answer.data;
  const onWhatIf = details && whatIfOf?.(details.row.label);
  const head = useRef<HTMLDivElement>(null);
  useEffect(() => void head.current?.scrollIntoView({ block: 'nearest' }), []);
  return (
    <section class="span-details" aria-label={t('Span details')}>
      <div class="section-head" ref={head}>
        <h3>{words(details?.row.name ?? '…')}</h3>
        <IconButton icon="close" label={t('Close the details')} onClick={onClose} />
      </div>
      {details === undefined && <Waiting answer={answer} />}
      {details && (
        <>
          <div class="actions">
            {details.source && (
              <Button
                icon="go-to-file"
                tip={t('Open this line in the workspace')}
                onClick={() => tell('openSource', span)}
              >
                {details.source}
              </Button>
            )}
            {onWhatIf && (
              <Button icon="beaker" tip={t('Estimate what changing this step would save')} onClick={onWhatIf}>
                {t('What if…')}
              </Button>
            )}
            {details.corrections.map((kind) => (
              <Button
                tip={t('Saves this in ttft-lens.json, for all requests like this one')}
                onClick={() => tell('correct', { ...span, kind })}
              >
                {t(CORRECTIONS[kind])}
              </Button>
            ))}
          </div>
          {details.row.isAnsweringCall && answeringRule && <Note>{t(ANSWERING_RULES[answeringRule])}</Note>}
          <Times details={details} />
          {details.events.total > 0 && <Events span={span} events={details.events} />}
          {details.fields.total > 0 && (
            <details open>
              <summary>{t('Attributes')}</summary>
              <Fields span={span} owner="span" fields={details.fields} />
            </details>
          )}
          {details.resource.total > 0 && (
            <details>
              <summary>{t('Resource')}</summary>
              <Fields span={span} owner="resource" fields={details.resource} />
            </details>
          )}
        </>
      )}
    </section>
  );
}
