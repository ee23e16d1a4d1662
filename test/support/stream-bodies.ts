import { delta, sse } from './endpoint';

const lines = (...events) => events.map((event) => JSON.stringify(event)).join('\n');

/** In each, the answer is "首" and then "b". */
export const STREAM_BODIES = {
  OpenAI: `: ping\n\n${delta({ role: 'assistant', content: '' })}${delta({ reasoning_content: 'x' })}${delta({ content: '首' })}${delta({ content: 'b' })}${sse('[DONE]')}`,
  Responses:
    ['created', 'reasoning_text.delta', 'function_call_arguments.delta']
      .map((type) => sse({ type: `response.${type}`, delta: 'x' }))
      .join('') +
    ['首', 'b'].map((text) => sse({ type: 'response.output_text.delta', delta: text })).join('') +
    sse({ type: 'response.output_text.done', text: 'x' }),
  Anthropic: [{ thinking: 'x' }, { partial_json: 'x' }, { text: '首' }, { text: 'b' }]
    .map((one) => `event: content_block_delta\n${sse({ type: 'content_block_delta', delta: one })}`)
    .join(''),
  Gemini: [{ text: 'x', thought: true }, { text: '首' }, { text: 'b' }]
    .map((part) => sse({ candidates: [{ content: { parts: [part] } }] }))
    .join(''),
  Vercel: [['start'], ['reasoning-delta', 'x'], ['tool-input-delta', 'x'], ['text-delta', '首'], ['text-delta', 'b']]
    .map(([type, text]) => sse({ type, delta: text }))
    .join(''),
  'Vercel, coded lines': 'f:{"messageId":"x"}\ng:"x"\n0:"首"\n0:"b"\n',
  Ollama: lines(
    { message: { content: '', thinking: 'x' } },
    { message: { content: '首' } },
    { message: { content: 'b' } },
  ),
  'named events with CRLF':
    'event: status\r\ndata: x\r\n\r\nevent: sources\r\ndata: {"text":"x"}\r\n\r\ndata: 首\r\n\r\ndata:b\r\n\r\n',
};
