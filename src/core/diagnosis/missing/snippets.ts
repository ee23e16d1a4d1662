/** The lines that record what is missing. They are fixed text: nothing from a trace goes into them. */
import { usualFileName } from '../../model/probes';
import type { ProducerId } from '../../model/producer-ids';
import type { Requests } from '../../model/request';
import type { Snippet } from '../types';

/** How each language's OpenTelemetry API spells the few things that the snippets need. */
interface Dialect {
  readonly language: Snippet['language'];
  readonly comment: string;
  readonly event: (span: string, name: string) => string;
  readonly attribute: (name: string, value: string) => string;
  readonly currentSpan: string;
  readonly inSpan: (name: string, body: readonly string[]) => string[];
}

const indented = (lines: readonly string[], width = 4) => lines.map((line) => ' '.repeat(width) + line);

const TYPESCRIPT: Dialect = {
  language: 'typescript',
  comment: '//',
  event: (span, name) => `${span}?.addEvent('${name}');`,
  attribute: (name, value) => `span.setAttribute('${name}', ${value});`,
  currentSpan: 'const server = trace.getActiveSpan();',
  inSpan: (name, body) => [
    `await tracer.startActiveSpan('${name}', async (span) => {`,
    ...indented([...body, 'span.end();'], 2),
    '});',
  ],
};

const DIALECTS: Readonly<Record<string, Dialect>> = {
  python: {
    language: 'python',
    comment: '#',
    event: (span, name) => `${span}.add_event("${name}")`,
    attribute: (name, value) => `span.set_attribute("${name}", ${value})`,
    currentSpan: 'server = trace.get_current_span()',
    inSpan: (name, body) => [`with tracer.start_as_current_span("${name}") as span:`, ...indented([...body, '...'])],
  },
  go: {
    language: 'go',
    comment: '//',
    event: (span, name) => `${span}.AddEvent("${name}")`,
    attribute: (name, value) => `span.SetAttributes(attribute.Int("${name}", ${value}))`,
    currentSpan: 'server := trace.SpanFromContext(ctx)',
    inSpan: (name, body) => [`ctx, span := tracer.Start(ctx, "${name}")`, ...body, 'span.End()'],
  },
  java: {
    language: 'java',
    comment: '//',
    event: (span, name) => `${span}.addEvent("${name}");`,
    attribute: (name, value) => `span.setAttribute("${name}", ${value});`,
    currentSpan: 'Span server = Span.current();',
    inSpan: (name, body) => [
      `Span span = tracer.spanBuilder("${name}").startSpan();`,
      'try (Scope scope = span.makeCurrent()) {',
      ...indented(body),
      '} finally { span.end(); }',
    ],
  },
  dotnet: {
    language: 'csharp',
    comment: '//',
    event: (span, name) => `${span}?.AddEvent(new ActivityEvent("${name}"));`,
    attribute: (name, value) => `span?.SetTag("${name}", ${value});`,
    currentSpan: 'var server = Activity.Current;',
    inSpan: (name, body) => [`using (var span = source.StartActivity("${name}"))`, '{', ...indented(body), '}'],
  },
};

function dialectOf(requests: Requests): Dialect {
  const language = requests.find((request) => request.language !== null)?.language ?? '';
  return Object.hasOwn(DIALECTS, language) ? DIALECTS[language]! : TYPESCRIPT;
}

const importFromProbe = (probe: 'node' | 'browser', name: string) => [
  `// "ttft-lens probe ${probe}" writes this file. In a TypeScript project it ends in .ts.`,
  `import { ${name} } from './${usualFileName(probe)}';`,
];

const withNodeProbe = (...lines: string[]): Snippet => ({
  language: 'typescript',
  probe: 'node',
  code: [
    ...importFromProbe('node', 'startTurn'),
    "const turn = startTurn(); // at the top of the request's handler",
    'turn.watchResponse(res); // or, with web streams: return turn.watchResponse(response)',
    ...lines,
  ].join('\n'),
});

const withPythonProbe = (call: string): Snippet => ({
  language: 'python',
  probe: 'python',
  code: [
    `# "ttft-lens probe python" writes ${usualFileName('python')}.`,
    'from ttft_lens import TtftMiddleware, acall_model',
    'app.add_middleware(TtftMiddleware)  # after all other middleware',
    '# With a synchronous client: call_model(...)',
    `stream = await acall_model(lambda: ${call})`,
  ].join('\n'),
});

function write(requests: Requests, lines: (dialect: Dialect) => string[]): Snippet {
  const dialect = dialectOf(requests);
  return { language: dialect.language, code: lines(dialect).join('\n') };
}

const uses = (requests: Requests, ...ids: ProducerId[]) => ids.some((id) => requests[0]?.producers.includes(id));

/** Where the instrumentation in use hands over the first text. */
function firstTextHint(requests: Requests): string {
  if (uses(requests, 'langsmith', 'mlflow')) return 'at the first streamed chunk whose content is not empty:';
  return 'at the first chunk whose delta holds text (not the role-only one):';
}

/** The call whose stream the probe reads, in the library that is in use. */
function streamingCall(requests: Requests): string {
  if (uses(requests, 'vercel-ai')) return 'streamText({ model, messages }).textStream';
  // LangChain has no producer of its own. LangSmith is its tracer.
  if (uses(requests, 'langsmith')) return 'model.stream(messages)';
  return 'client.chat.completions.create({ model, messages, stream: true })';
}

const pythonStreamingCall = (requests: Requests): string =>
  uses(requests, 'langsmith', 'mlflow')
    ? 'model.astream(messages)'
    : 'client.chat.completions.create(model=model, messages=messages, stream=True)';

/** JavaScript and Python have a probe. Other languages add its marks by hand. */
export function firstContentSnippet(requests: Requests): Snippet {
  const { language } = dialectOf(requests);
  if (language === 'python') return withPythonProbe(pythonStreamingCall(requests));
  if (language === 'typescript')
    return withNodeProbe(`const stream = await turn.callModel(() => ${streamingCall(requests)});`);
  return write(requests, ({ currentSpan, inSpan, comment, event }) => [
    currentSpan,
    ...inSpan('generate_answer', [
      `${comment} Call the model and read its stream here. Once, ${firstTextHint(requests)}`,
      event('span', 'ttft.first_content.received'),
      `${comment} Once, right after writing that text to the response:`,
      event('server', 'ttft.first_content.forwarded'),
    ]),
  ]);
}

export function forwardedSnippet(requests: Requests): Snippet {
  const { language } = dialectOf(requests);
  // The middleware looks only at event streams, unless the request's model call went through the probe too.
  if (language === 'python') return withPythonProbe(pythonStreamingCall(requests));
  if (language === 'typescript') return withNodeProbe();
  return write(requests, ({ currentSpan, comment, event }) => [
    `${comment} At the top of the request handler:`,
    currentSpan,
    `${comment} Once, right after writing the first text to the response:`,
    event('server', 'ttft.first_content.forwarded'),
  ]);
}

export const spanSnippet = (requests: Requests): Snippet =>
  write(requests, ({ inSpan, comment }) => inSpan('name_of_the_work', [`${comment} The work to time goes here.`]));

export const inputTokensSnippet = (requests: Requests): Snippet =>
  write(requests, ({ comment, attribute }) => [
    `${comment} On the model call's span. OpenAI-style streams report usage only with stream_options.include_usage.`,
    attribute('gen_ai.usage.input_tokens', 'inputTokens'),
    attribute('gen_ai.usage.output_tokens', 'outputTokens'),
  ]);

export const BROWSER_SNIPPET: Snippet = {
  language: 'typescript',
  probe: 'browser',
  code: [
    ...importFromProbe('browser', 'createTtftFetch'),
    '// Once, as the page starts. `ttft-lens capture` listens at this address.',
    "const ttftFetch = createTtftFetch({ endpoint: 'http://localhost:4318/v1/traces' });",
    "const response = await ttftFetch('/api/chat', { method: 'POST', body }); // in place of fetch",
  ].join('\n'),
};

export const LONG_TASK_SNIPPET: Snippet = {
  language: 'typescript',
  code: [
    "import { LongTaskInstrumentation } from '@opentelemetry/instrumentation-long-task';",
    'registerInstrumentations({ instrumentations: [new LongTaskInstrumentation()] });',
  ].join('\n'),
};

export const ENGINE_SNIPPET: Snippet = {
  language: 'shellscript',
  code: [
    '# Send traceparent with each model call, and start vLLM with:',
    'vllm serve "$MODEL" --otlp-traces-endpoint "$OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"',
  ].join('\n'),
};

export const SERVER_TIMING_SNIPPET: Snippet = {
  language: 'http',
  code: ['Server-Timing: queue;dur=12, retrieval;dur=140', 'Timing-Allow-Origin: *'].join('\n'),
};
