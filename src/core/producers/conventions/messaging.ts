/** The OpenTelemetry messaging conventions: which spans send a message, and which take one. */
import type { Span } from '../../store/types';
import { textAt } from '../values';

const operationOf = (span: Span) => textAt(span, 'messaging.operation.type', 'messaging.operation');

export const sendsMessage = (span: Span): boolean =>
  span.kind === 'producer' || /^(create|send|publish)$/.test(operationOf(span) ?? '');

/** A pull. It may begin before the message exists. */
export const pullsMessage = (span: Span): boolean => operationOf(span) === 'receive';

export const takesMessage = (span: Span): boolean =>
  span.kind === 'consumer' || /^(receive|process|deliver)$/.test(operationOf(span) ?? '');
