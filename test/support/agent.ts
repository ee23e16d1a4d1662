import { FORWARDED, round, tool, traceIdOf } from '../core/requests/shapes';
import { otlp, server } from '../core/traces';

/** Twelve turns of one conversation. The agent speaks at 400 ms, runs a tool, and its answer begins 500 ms after that. */
export const agentTraces = (toolMs = 3000, firstNumber = 1) =>
  Array.from({ length: 12 }, (_, turn) => {
    const at = (ms: number) => 60_000 * turn + ms;
    const backMs = 600 + toolMs;
    const options = { events: [[FORWARDED, at(400)]], attributes: { 'gen_ai.conversation.id': 'CANARY-chat' } };
    const spans = [
      round(at(0), at(600), { firstContentMs: at(400), asks: true }),
      tool('lookup_order', at(600), at(backMs)),
      round(at(backMs), at(backMs + 900), { firstContentMs: at(backMs + 500) }),
    ];
    return `${otlp(server('POST /agent', at(0), at(backMs + 900), options, spans), traceIdOf(firstNumber + turn))}\n`;
  }).join('');
