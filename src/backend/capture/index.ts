/** An OTLP receiver on loopback, for HTTP and gRPC, that appends what it gets to a file. */
import { InputError } from '../../core/formats/input-error';
import { english, message, textOfError, type Text } from '../../core/text/message';
import { LineFile } from '../line-file';
import { pageAddresses, startScraping, type ScrapeOptions } from '../scrape';
import { checkAccess, OTLP_GRPC_PORT, originOf, senderOf } from './access';
import { grpcReceiver } from './grpc';
import { httpReceiver } from './http';
import type { Intake } from './intake';
import { listenOnLoopback, type Listening } from './listen';
import { Refusal } from './refusal';

export interface CaptureOptions extends ScrapeOptions {
  readonly path: string;
  readonly port: number;
  /**
   * None is opened where this is left out. `usual` is 4317, or a free port where `port` asks for one. If another
   * program has that, the capture goes on without gRPC, and `grpcProblem` says so.
   */
  readonly grpcPort?: number | 'usual';
  /** Web origins that may send, besides those on this machine. */
  readonly allowedOrigins?: readonly string[];
  /** Hears each different reason for a refusal once. */
  onRefusal?(reason: Text): void;
}

export interface Capture {
  readonly port: number;
  readonly grpcPort: number | null;
  readonly grpcProblem: Text | null;
  /** What is in the file from this capture. */
  readonly counts: Readonly<Record<'spans' | 'logs' | 'metrics', number>>;
  readonly scraped: { readonly pages: number };
  stop(): Promise<void>;
}

/** A reason can quote the sender, so there could be any number of different ones. */
const MAX_REASONS = 20;

const usedTls = (port: number) =>
  message(
    'A sender used https or TLS on port {port}, as some exporters do by default. Give it an address that starts with http://, in OTEL_EXPORTER_OTLP_ENDPOINT.',
    { port: String(port) },
  );

const usedGrpc = (sender: Text, grpcPort: number | undefined) =>
  grpcPort === undefined
    ? message('{sender} used gRPC. Set OTEL_EXPORTER_OTLP_TRACES_PROTOCOL=http/protobuf for it.', { sender })
    : message('{sender} sent gRPC to the port for HTTP. Have it send to port {port}.', {
        sender,
        port: String(grpcPort),
      });

const usedHttp = (sender: Text, httpPort: number) =>
  message('{sender} sent HTTP to the port for gRPC. Have it send to port {port}.', { sender, port: String(httpPort) });

function checkedOrigins(origins: readonly string[]): string[] {
  return origins.map((text) => {
    const origin = originOf(text);
    if (origin !== undefined) return origin;
    throw new InputError(message('"{text}" is not an origin such as https://app.example.com.', { text }));
  });
}

export async function startCapture(options: CaptureOptions): Promise<Capture> {
  const { path, port, grpcPort, allowedOrigins = [], onRefusal } = options;
  const origins = checkedOrigins(allowedOrigins);
  const addresses = pageAddresses(options);
  const counts = { spans: 0, logs: 0, metrics: 0 };
  const reasons = new Set<string>();
  let file: LineFile | undefined;
  let grpc: Listening | undefined;
  let grpcProblem: Text | null = null;

  function tell(reason: Text): void {
    if (reasons.has(english(reason)) || reasons.size >= MAX_REASONS) return;
    reasons.add(english(reason));
    onRefusal?.(reason);
  }

  const intake: Intake = {
    admit: (headers) => checkAccess(headers, origins),
    keep({ signal, line, records }) {
      if (!file) throw new Refusal(503, message('The capture has stopped.'));
      if (records > 0) file.append(line);
      counts[signal === 'traces' ? 'spans' : signal] += records;
    },
    refusalFor(error) {
      // Exporters retry after 503, so nothing is lost if the disk gets room again.
      const refusal = error instanceof Refusal ? error : new Refusal(503, textOfError(error));
      tell(refusal.text);
      return refusal;
    },
  };

  /** A sender at the wrong port is refused in its own protocol, so that both it and the user learn why. */
  const atWrongPort = (reasonFor: (sender: Text) => Text): Intake => ({
    ...intake,
    admit(headers) {
      intake.admit(headers);
      throw new Refusal(400, reasonFor(senderOf(headers)));
    },
  });

  const onTls = (at: number) => tell(usedTls(at));
  const http = await listenOnLoopback(port, {
    http1: httpReceiver(intake),
    http2: grpcReceiver(atWrongPort((sender) => usedGrpc(sender, grpc?.port))),
    onTls,
  });
  const listenForGrpc = (at: number) =>
    listenOnLoopback(at, {
      http1: httpReceiver(atWrongPort((sender) => usedHttp(sender, http.port))),
      http2: grpcReceiver(intake),
      onTls,
    });

  async function close(): Promise<void> {
    file?.close();
    file = undefined;
    await Promise.all([http.close(), grpc?.close()]);
  }

  try {
    if (grpcPort !== undefined) {
      const usualPort = port === 0 ? 0 : OTLP_GRPC_PORT;
      const at = grpcPort === 'usual' ? usualPort : grpcPort;
      grpc = await listenForGrpc(at).catch((error: unknown) => {
        if (grpcPort !== 'usual') throw error;
        grpcProblem = message('gRPC is not received. {reason}', { reason: textOfError(error) });
        return undefined;
      });
    }
    // Only now, so that a busy port leaves no file behind.
    file = new LineFile(path, { append: true });
  } catch (error) {
    await close();
    throw error;
  }
  const scraping = startScraping(addresses, (line) => file?.append(line), options);
  const stop = () => (file ? scraping.stop().then(close) : close());
  return { port: http.port, grpcPort: grpc?.port ?? null, grpcProblem, counts, scraped: scraping.counts, stop };
}
