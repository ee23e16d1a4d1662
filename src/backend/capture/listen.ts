/** A port on loopback. Each connection goes to the server for the protocol that its first bytes show. */
import { once, type EventEmitter } from 'node:events';
import { createServer, type AddressInfo, type Server, type Socket } from 'node:net';
import { InputError } from '../../core/formats/input-error';
import { message } from '../../core/text/message';

export interface Listening {
  readonly port: number;
  close(): Promise<void>;
}

interface Protocols {
  readonly http1: EventEmitter;
  readonly http2: EventEmitter;
  /** Such a sender cannot be told why it is turned away, but the user can. */
  onTls(port: number): void;
}

const NO_IPV6 = ['EADDRNOTAVAIL', 'EAFNOSUPPORT'];
const TLS_HANDSHAKE = 0x16;
const HTTP2_PREFACE = 'PRI ';

function handOver(socket: Socket, protocols: Protocols): void {
  const start = socket.read(HTTP2_PREFACE.length) as Buffer | null;
  if (start === null) return void socket.once('readable', () => handOver(socket, protocols));
  if (start[0] === TLS_HANDSHAKE) {
    protocols.onTls(socket.localPort!);
    return void socket.destroy();
  }
  socket.unshift(start);
  protocols[start.toString('latin1') === HTTP2_PREFACE ? 'http2' : 'http1'].emit('connection', socket);
}

/** On both loopback addresses, since `localhost` may mean either. Port 0 takes any free one. */
export async function listenOnLoopback(wantedPort: number, protocols: Protocols): Promise<Listening> {
  const servers: Server[] = [];
  const sockets = new Set<Socket>();

  async function listenOn(host: string, port: number): Promise<void> {
    const server = createServer({ noDelay: true }, (socket) => {
      sockets.add(socket);
      socket.on('close', () => sockets.delete(socket)).on('error', () => socket.destroy());
      handOver(socket, protocols);
    });
    await once(server.listen(port, host), 'listening');
    servers.push(server);
  }

  async function close(): Promise<void> {
    const closed = servers.splice(0).map((server) => once(server.close(), 'close'));
    for (const socket of sockets) socket.destroy();
    await Promise.all(closed);
  }

  try {
    await listenOn('127.0.0.1', wantedPort);
    const { port } = servers[0]!.address() as AddressInfo;
    await listenOn('::1', port).catch((error: NodeJS.ErrnoException) => {
      // A port that the system chose for IPv4 may be taken on IPv6.
      if (wantedPort !== 0 && !NO_IPV6.includes(error.code ?? '')) throw error;
    });
    return { port, close };
  } catch (error) {
    await close();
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
