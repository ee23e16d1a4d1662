import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { backendHandlers } from '../../../src/backend/handlers';
import { Channel } from '../../../src/protocol/channel';
import { INITIAL_WATERFALL, SLOWEST_FIRST } from '../../../src/protocol/view-state';

const DEFAULTS = {
  ...INITIAL_WATERFALL,
  set: 'main',
  filter: '',
  selection: null,
  sort: SLOWEST_FIRST,
  columns: null,
  from: 0,
  count: 100,
};

/** The backend behind its real channel, with every message passing through JSON, on a file with this content. */
export async function backendWith(content: string | Uint8Array) {
  const folder = mkdtempSync(join(tmpdir(), 'ttft-lens-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const path = join(folder, 'traces');
  writeFileSync(path, content);

  const received: string[] = [];
  const server = new Channel((message) => {
    received.push(JSON.stringify(message));
    client.receive(JSON.parse(received.at(-1)));
  }, backendHandlers());
  const client = new Channel((message) => server.receive(JSON.parse(JSON.stringify(message))), {});
  const call = (method, params, options?) => client.call(method, params, options);
  const open = () => call('open', { set: 'main', paths: [path], aliases: [] });
  await open();
  const ask = (name, params = {}, options?) => call('query', { name, params: { ...DEFAULTS, ...params } }, options);
  return { folder, path, received, call, open, ask };
}
