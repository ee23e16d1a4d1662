/** `npm run example`: a chat page, a gateway and a RAG server, traced from the key press to the paint. */
import { parseArgs } from 'node:util';
import { DEFAULT_DELAYS_MS, startExample } from './example.mjs';

const USAGE = `Usage: npm run example -- [options]
  --port NUMBER       the page's port on loopback (default: 8787)
  --otlp URL          where traces go (default: http://localhost:4318)
  --model-url BASE    an OpenAI-compatible endpoint, such as http://localhost:8000/v1 (default: a built-in stand-in)
  --model NAME        the model to ask it for; its key comes from OPENAI_API_KEY
  --delay STAGE=MS    slows a stage; may be repeated: ${Object.keys(DEFAULT_DELAYS_MS).join(', ')}`;

function parseDelay(text) {
  const [, stage, ms] = /^(\w+)=(\d+)$/.exec(text) ?? [];
  if (!Object.hasOwn(DEFAULT_DELAYS_MS, stage)) throw new Error(`"${text}" is not a delay such as retrieval=800.`);
  return [stage, Number(ms)];
}

async function main() {
  const { values } = parseArgs({
    options: {
      port: { type: 'string', default: '8787' },
      otlp: { type: 'string', default: 'http://localhost:4318' },
      'model-url': { type: 'string' },
      model: { type: 'string' },
      delay: { type: 'string', multiple: true, default: [] },
      help: { type: 'boolean' },
    },
  });
  if (values.help) return console.log(USAGE);
  const example = await startExample({
    port: Number(values.port),
    otlpUrl: values.otlp,
    modelUrl: values['model-url'],
    model: values.model,
    key: process.env.OPENAI_API_KEY,
    delaysMs: Object.fromEntries(values.delay.map(parseDelay)),
  });
  console.log(`The chat page is at ${example.url}. Ctrl-C stops it.`);
  console.log(`Traces go to ${values.otlp}. To receive them, run "TTFT Lens: Start Capture" in VS Code, or:`);
  console.log('  node dist/cli.cjs capture --out chat.otlp.jsonl');
  process.once('SIGINT', () => example.stop());
}

main().catch((error) => {
  console.error(`${error.message}\n\n${USAGE}`);
  process.exit(2);
});
