/** An answer that comes over a socket or a standing event stream, after the POST that asked for it has ended. */
import { messagesOf } from '../../producers/har/entry';
import type { Config } from '../../config/schema';
import { addTo } from '../../lists';
import type { SpanFacts } from '../../producers/facts';
import { questionTimesMs, readAnswer, socketMessagesOf } from '../../producers/har/socket-turns';
import { HAR } from '../../store/har-keys';
import { lengthOf, type DraftNode } from './node';

/** A page that asks over its socket may also save the question with a POST, this soon before or after. */
const SAME_QUESTION_MS = 1000;

/** An entry whose messages may answer another. */
function channelOf(node: DraftNode) {
  const isEventStream = node.facts.http?.method === 'GET' && node.span.shape.eventNames.includes(HAR.serverSentEvent);
  if (node.epochMs === null || !(isEventStream || node.span.shape.eventNames.includes(HAR.socketReceived))) return [];
  const originMs = node.epochMs - node.startMs;
  const summaries = messagesOf(node.span);
  return {
    node,
    summaries,
    originMs,
    messages: isEventStream ? node.span.events() : socketMessagesOf(node.span),
    askedEpochMs: isEventStream ? [] : questionTimesMs(summaries).map((ms) => originMs + ms),
    evidence: isEventStream ? '_eventSourceMessages' : '_webSocketMessages',
  };
}

export class PushedAnswers {
  private readonly answers = new Map<number, { facts: SpanFacts; lengthMs: number }>();
  /** By a channel's row: the stretches of its own axis in which it carried such answers. */
  private readonly claims = new Map<number, [fromMs: number, untilMs: number][]>();

  constructor(entries: readonly DraftNode[], config: Config) {
    const asking = entries
      .filter(({ facts, epochMs }) => facts.mayAsk && epochMs !== null)
      .sort((a, b) => a.epochMs! - b.epochMs!);
    const channels = asking.length > 0 ? entries.flatMap(channelOf) : [];
    asking.forEach((ask, at) => {
      const askedMs = ask.epochMs!;
      for (const { node, originMs, messages, summaries, askedEpochMs, evidence } of channels) {
        if (node.span.file !== ask.span.file || askedEpochMs.some((ms) => Math.abs(ms - askedMs) < SAME_QUESTION_MS))
          continue;
        const nextMs = Math.min(
          asking[at + 1]?.epochMs ?? Infinity,
          askedEpochMs.find((ms) => ms > askedMs) ?? Infinity,
        );
        const [fromMs, untilMs] = [askedMs - originMs, nextMs - originMs];
        const facts = { ...ask.facts, signals: undefined };
        const received = messages.filter(({ timeMs }) => timeMs >= fromMs && timeMs < untilMs);
        const lengthMs = readAnswer(received, summaries, fromMs, facts, config, evidence);
        if (lengthMs === undefined) continue;
        this.answers.set(ask.span.row, { facts, lengthMs: Math.max(lengthMs, lengthOf(ask)) });
        addTo(this.claims, node.span.row, [fromMs, untilMs]);
        return;
      }
    });
  }

  /** Gives an entry that asked its answer, and takes it from the stream that only carried it. */
  apply(entry: DraftNode): DraftNode {
    const answer = this.answers.get(entry.span.row);
    if (answer) return Object.assign(entry, { facts: { ...answer.facts }, endMs: entry.startMs + answer.lengthMs });
    const isCarrier =
      this.claims.has(entry.span.row) &&
      entry.facts.http?.method === 'GET' &&
      entry.span.shape.eventNames.includes(HAR.serverSentEvent);
    return isCarrier ? Object.assign(entry, { facts: { ...entry.facts, isTurn: false, signals: undefined } }) : entry;
  }

  isClaimed(row: number, timeMs: number): boolean {
    return this.claims.get(row)?.some(([fromMs, untilMs]) => timeMs >= fromMs && timeMs < untilMs) ?? false;
  }
}
