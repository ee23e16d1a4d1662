/** The backend's process, which the extension host forks for each page. */
import type { BackendCalls, NoCalls } from '../protocol';
import { Channel, type Message } from '../protocol/channel';
import { backendHandlers } from './handlers';

/** A fault of ours, as against bad input, goes to the log with its stack. */
function logFault(error: unknown, method: string): void {
  if (error instanceof TypeError || error instanceof RangeError) console.error(`${method}: ${error.stack}`);
}

const channel = new Channel<NoCalls, BackendCalls>((message) => process.send?.(message), backendHandlers(), logFault);
process.on('message', (message) => channel.receive(message as Message));
process.on('disconnect', () => process.exit());
