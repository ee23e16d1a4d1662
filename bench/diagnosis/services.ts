/** Measures how the time to compare grows with the number of services that each request passes. */
import { bySide, compare } from '../../src/core/compare';
import { setFromText } from '../../src/core/open';
import { seededRandom } from '../../src/core/stats/random';
import { requireThat } from './tally';

const REQUESTS = 60;
const SERVICES = [20, 200];

/** Zipkin spans of a gateway that calls each service in turn. After the release, the first is slower. */
function tracesOf(services: number, isAfter: boolean): string {
  const random = seededRandom(services + Number(isAfter));
  const spans = Array.from({ length: REQUESTS }, (_, request) => {
    const traceId = (request + 1).toString(16).padStart(32, isAfter ? 'a' : 'b');
    const span = (id: number, parent: number, service: string, kind: string, timestamp: number, duration: number) => ({
      traceId,
      id: id.toString(16).padStart(16, '0'),
      parentId: parent > 0 ? parent.toString(16).padStart(16, '0') : undefined,
      name: `GET /${kind === 'CLIENT' ? `service-${id / 2 - 1}` : service}`,
      kind,
      timestamp,
      duration,
      localEndpoint: { serviceName: service },
      tags: { [`${service}.zone`]: `z${Math.floor(3 * random())}` },
    });
    const startUs = 1.7e15 + (Number(isAfter) * REQUESTS + request) * 1e7;
    let atUs = startUs;
    const calls = Array.from({ length: services }, (_, at) => {
      const us = Math.round(4000 + 4000 * random() + (isAfter && at === 0 ? 2000 * services : 0));
      atUs += us + 1000;
      return [
        span(2 * at + 2, 1, 'gateway', 'CLIENT', atUs - us - 1000, us + 1000),
        span(2 * at + 3, 2 * at + 2, `service-${at}`, 'SERVER', atUs - us - 500, us),
      ];
    });
    return [span(1, 0, 'gateway', 'SERVER', startUs, atUs - startUs), ...calls.flat()];
  });
  return JSON.stringify(spans.flat());
}

export function services(): void {
  console.log(`\nTime to read and compare ${REQUESTS} requests a side, best of three`);
  const [few, many] = SERVICES.map((count) => {
    const texts = bySide((side) => tracesOf(count, side === 'after'));
    const runs = [0, 1, 2].map(() => {
      const startMs = performance.now();
      const sets = bySide((side) => setFromText(texts[side]));
      const readMs = performance.now() - startMs;
      compare(bySide((side) => ({ name: side, set: sets[side], requests: sets[side].requests })));
      return { readMs, compareMs: performance.now() - startMs - readMs };
    });
    const [readMs, compareMs] = (['readMs', 'compareMs'] as const).map((key) =>
      Math.min(...runs.map((run) => run[key])),
    );
    console.log(`  ${count} services: ${readMs!.toFixed(0)} ms to read, ${compareMs!.toFixed(0)} ms to compare`);
    return readMs! + compareMs!;
  });
  requireThat(
    many! <= 10 * few!,
    `at most 10 times as long with ten times the services (${(many! / few!).toFixed(1)})`,
  );
}
