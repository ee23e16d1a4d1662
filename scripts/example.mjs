/** `npm run example`: builds the probes, and starts the chat example. */
import { build } from './lib/run.mjs';

build();
await import('../examples/rag-chat/start.mjs');
