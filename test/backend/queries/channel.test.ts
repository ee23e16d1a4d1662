import { describe, expect, it } from 'vitest';
import { Cancelled, Channel } from '../../../src/protocol/channel';

function connect(handlers) {
  const server = new Channel((message) => client.receive(message), handlers);
  const client = new Channel((message) => server.receive(message), {});
  return client;
}
const never = () => new Promise(() => {});

describe('a channel', () => {
  it('passes progress, then the reply', async () => {
    const seen = [];
    const client = connect({ double: (n, { onProgress }) => (onProgress({ share: 0.5 }), 2 * n) });
    expect(await client.call('double', 21, { onProgress: (progress) => seen.push(progress) })).toBe(42);
    expect(seen).toEqual([{ share: 0.5 }]);
  });

  it('answers a failure and an unknown request with an error', async () => {
    const client = connect({ fail: () => Promise.reject(new Error('No such file.')) });
    await expect(client.call('fail', null)).rejects.toThrow('No such file.');
    await expect(client.call('constructor', null)).rejects.toThrow('Unknown request');
  });

  it('tells the other end of a cancellation', async () => {
    let signal;
    const client = connect({ work: (_, options) => ((signal = options.signal), never()) });
    const controller = new AbortController();
    const reply = client.call('work', null, { signal: controller.signal });
    controller.abort();
    await expect(reply).rejects.toBeInstanceOf(Cancelled);
    expect(signal.aborted).toBe(true);
  });

  it('fails waiting and later calls once it is closed', async () => {
    const client = connect({ work: never });
    const reply = client.call('work', null);
    client.close(new Error('The backend died.'));
    await expect(reply).rejects.toThrow('The backend died.');
    await expect(client.call('work', null)).rejects.toThrow('The backend died.');
  });
});
