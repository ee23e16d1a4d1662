/** `ttft-lens capture`: receives OTLP on loopback, and appends it to a file until it is stopped. */
import { english, type Text } from '../core/text/message';
import { once } from 'node:events';
import type { Command } from 'commander';
import { formatCount } from '../core/text/numbers';
import type { Capture } from '../backend/capture';
import { OTLP_GRPC_PORT, OTLP_HTTP_PORT } from '../backend/capture/access';
import { interruption } from './interrupt';
import { repeated, wholeNumber } from './flag-values';
import { scrapeOption, scrapeOptions } from './scrape';
import { say, statusLine, warn } from './stderr';

interface Options {
  out: string;
  port: number;
  grpcPort?: number;
  grpc: boolean;
  allowOrigin?: string[];
  scrape?: string[];
}

const STATUS_EVERY_MS = 500;

function tally({ counts, scraped }: Capture): string {
  const parts = [
    `${formatCount(counts.spans)} spans`,
    `${formatCount(counts.logs)} log records`,
    ...(counts.metrics > 0 ? [`${formatCount(counts.metrics)} metrics`] : []),
    ...(scraped.pages > 0 ? [`${formatCount(scraped.pages)} pages of metrics`] : []),
  ];
  return `${parts.slice(0, -1).join(', ')} and ${parts.at(-1)}`;
}

async function capture({ out, port, grpc, grpcPort, allowOrigin, scrape }: Options): Promise<void> {
  const onRefusal = (reason: Text) => {
    statusLine.clear();
    warn(`a request was refused: ${english(reason)}`);
  };
  // Node's HTTP modules would slow the start of every other command.
  const { startCapture } = await import('../backend/capture');
  const running = await startCapture({
    path: out,
    port,
    grpcPort: grpc ? (grpcPort ?? 'usual') : undefined,
    allowedOrigins: allowOrigin,
    onRefusal,
    ...scrapeOptions(scrape),
  });
  const { signal } = interruption();
  say(`Receiving OTLP/HTTP at http://127.0.0.1:${running.port} and appending it to ${out}. Ctrl-C stops.`);
  if (running.grpcPort !== null) say(`Receiving OTLP/gRPC on port ${running.grpcPort}, without TLS.`);
  if (running.grpcProblem) warn(running.grpcProblem);
  const timer = setInterval(() => statusLine.show(tally(running)), STATUS_EVERY_MS);
  await once(signal, 'abort');
  clearInterval(timer);
  await running.stop();
  statusLine.clear();
  say(`Wrote ${tally(running)} to ${out}.`);
}

export function addCaptureCommand(program: Command): void {
  program
    .command('capture')
    .description('receive OTLP traces, logs and metrics on this machine, and append them to a file')
    .requiredOption('-o, --out <file>', 'the file to append to, such as capture.otlp.jsonl')
    .option(
      '--port <number>',
      'the port on loopback for HTTP; 0 takes a free one',
      wholeNumber(0, 65_535),
      OTLP_HTTP_PORT,
    )
    .option(
      '--grpc-port <number>',
      `the same for gRPC (default: ${OTLP_GRPC_PORT}, if it is free)`,
      wholeNumber(0, 65_535),
    )
    .option('--no-grpc', 'open no port for gRPC')
    .option('--allow-origin <origin>', 'a web origin that may send, besides localhost; may be repeated', repeated)
    .addOption(scrapeOption())
    .action(capture);
}
