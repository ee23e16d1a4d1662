import { once } from 'node:events';
import { createServer, type RequestListener, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { InputError } from '../../core/formats/input-error';
import { message } from '../../core/text/message';

export interface Listening {
  readonly port: number;
  close(): Promise<void>;
}

interface Listener {
  readonly onRequest: RequestListener;
  /** Gets the first bytes of what is not HTTP/1.1. */
  onOtherProtocol(start: Buffer): void;
}

const NO_IPV6 = ['EADDRNOTAVAIL', 'EAFNOSUPPORT'];

async function listenOn(host: string, port: number, listener: Listener): Promise<Server> {
  const server = createServer(listener.onRequest).listen(port, host);
  server.on('clientError', ({ rawPacket }: Error & { rawPacket?: Buffer }, socket) => {
    if (rawPacket) listener.onOtherProtocol(rawPacket);
    socket.end('HTTP/1.1 400 Bad Request\r\nConnection: close\r\n\r\n', () => socket.destroy());
  });
  await once(server, 'listening');
  return server;
}

async function closeAll(servers: readonly Server[]): Promise<void> {
  const closed = servers.map((server) => once(server.close(), 'close'));
  for (const server of servers) server.closeAllConnections();
  await Promise.all(closed);
}

/** On both loopback addresses, since `localhost` may mean either. Port 0 takes any free one. */
export async function listenOnLoopback(wantedPort: number, listener: Listener): Promise<Listening> {
  const servers: Server[] = [];
  try {
    servers.push(await listenOn('127.0.0.1', wantedPort, listener));
    const { port } = servers[0]!.address() as AddressInfo;
    await listenOn('::1', port, listener).then(
      (server) => servers.push(server),
      (error: NodeJS.ErrnoException) => NO_IPV6.includes(error.code ?? '') || wantedPort === 0 || Promise.reject(error),
    );
    return { port, close: () => closeAll(servers) };
  } catch (error) {
    await closeAll(servers);
    const { code, message: detail } = error as NodeJS.ErrnoException;
    const args = { port: String(wantedPort), cause: code ?? detail };
    throw new InputError(
      code === 'EADDRINUSE'
        ? message(
            'Port {port} is in use, perhaps by a collector or another capture. Stop that, or choose another port.',
            args,
          )
        : message('Cannot listen on port {port}: {cause}', args),
    );
  }
}
