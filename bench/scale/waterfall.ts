/** From opening one large trace to its first rows: in a real VS Code, and in Jaeger's UI. Both run in Chromium. */
import { setTimeout } from 'node:timers/promises';
import type { Page } from 'playwright-core';
import { median } from '../../src/core/stats/percentile';
import { launchBrowser } from '../../test/support/browser';
import { startJaeger } from '../../test/support/jaeger';
import { WIDE, Workbench } from '../../test/support/workbench';
import { spanId } from './shapes';

const SPANS = 80_000;
const CHILDREN = 8;
const ROUNDS = 5;
export const LARGE_ID = 'ab'.repeat(16);
const SMALL_ID = 'cd'.repeat(16);
/** Lets both finish with what they showed before. */
const REST_MS = 1000;

/** A tree in Zipkin's format, which both can read. Each span shares its time among its children. */
function zipkinTrace(traceId: string, count: number) {
  const spans = [{ timestamp: (Date.now() - 600_000) * 1000, duration: 120_000_000, parentId: undefined }];
  for (let at = 1; at < count; at++) {
    const parent = Math.floor((at - 1) / CHILDREN);
    const duration = Math.floor(spans[parent].duration / CHILDREN);
    spans.push({
      timestamp: spans[parent].timestamp + ((at - 1) % CHILDREN) * duration,
      duration,
      parentId: spanId(parent),
    });
  }
  return spans.map((span, at) => ({
    ...span,
    traceId,
    id: spanId(at),
    name: `step ${at % 20}`,
    localEndpoint: { serviceName: 'api' },
  }));
}

export const largeTrace = () => zipkinTrace(LARGE_ID, SPANS);

type Trace = ReturnType<typeof zipkinTrace>;

function asOtlp(trace: Trace) {
  const spans = trace.map(({ traceId, id, parentId, name, timestamp, duration }) => ({
    traceId,
    spanId: id,
    parentSpanId: parentId,
    name,
    startTimeUnixNano: `${timestamp}000`,
    endTimeUnixNano: `${timestamp + duration}000`,
  }));
  const resource = { attributes: [{ key: 'service.name', value: { stringValue: 'api' } }] };
  return { resourceSpans: [{ resource, scopeSpans: [{ spans }] }] };
}

/** Runs in every frame. It reports each click or key, and the end of the first paint with a row in view after none. */
const watcherOf = (rowSelector: string) => `{
  for (const type of ['pointerdown', 'keydown'])
    addEventListener(type, (event) => reportMoment('input', performance.timeOrigin + event.timeStamp), true);
  let hadRows = false;
  setInterval(() => {
    const shown = document.getElementById('active-frame')?.contentDocument ?? document;
    const hasRows = shown.querySelector('${rowSelector}')?.getBoundingClientRect().bottom <= innerHeight;
    if (hasRows && !hadRows)
      requestAnimationFrame(() => setTimeout(() => reportMoment('rows', performance.timeOrigin + performance.now())));
    hadRows = hasRows;
  }, 10);
}`;

/** Times an action from its input event to the rows. The browser takes both times, since Playwright looks only twice a second. */
async function stopwatchIn(page: Page, rowSelector: string) {
  let inputAtMs: number;
  let onRows = (_atMs: number) => {};
  await page.exposeFunction('reportMoment', (kind: string, atMs: number) =>
    kind === 'input' ? (inputAtMs = atMs) : onRows(atMs),
  );
  await page.addInitScript(watcherOf(rowSelector));
  await page.evaluate(watcherOf(rowSelector));
  return async (action: () => Promise<void>): Promise<number> => {
    await setTimeout(REST_MS);
    const rowsAtMs = new Promise<number>((resolve, reject) => {
      onRows = resolve;
      void setTimeout(60_000, new Error('No rows came.'), { ref: false }).then(reject);
    });
    await action();
    return (await rowsAtMs) - inputAtMs;
  };
}

/** Gives the function that times one round. */
async function jaegerRound(page: Page, jaeger: Awaited<ReturnType<typeof startJaeger>>, traces: Trace[]) {
  const { url, sendZipkin } = jaeger;
  await sendZipkin(traces.flat());
  const stored = async () => (await (await fetch(`${url}/api/traces/${LARGE_ID}`)).json()).data?.[0].spans.length;
  for (let tries = 0; (await stored()) !== SPANS; tries++) if (tries === 100) throw new Error('Jaeger lost spans.');
  const timeOf = await stopwatchIn(page, '.span-row');
  const box = page.getByPlaceholder('Lookup by Trace ID');
  const lookUp = (id: string) => box.fill(id).then(() => timeOf(() => box.press('Enter')));
  return async () => {
    // Loaded anew, since the page keeps the traces that it has shown.
    await page.goto(`${url}/search`);
    await lookUp(SMALL_ID);
    await page.goBack();
    const ms = await lookUp(LARGE_ID);
    await page.goto('about:blank');
    return ms;
  };
}

/** Gives the function that times the opening of a file. */
async function editorRound(vscode: Workbench) {
  const timeOf = await stopwatchIn(vscode.page, '.span-tree .row');
  return async (name: string) => {
    const ms = await timeOf(() => vscode.inExplorer(name).click());
    await vscode.closeEditors();
    return ms;
  };
}

/** Medians. Each viewer has shown a small trace before, and they alternate, so that a change in load meets both. */
export async function waterfallTimesMs() {
  const [large, small] = [largeTrace(), zipkinTrace(SMALL_ID, 9)];
  const endings: (() => unknown)[] = [];
  try {
    const jaeger = await startJaeger();
    endings.push(jaeger.stop);
    const browser = await launchBrowser();
    endings.push(() => browser.close());
    // The name makes TTFT Lens a file's default editor. The content decides how it is read.
    const vscode = await Workbench.start({
      'zipkin.otlp.json': JSON.stringify(large),
      'large.otlp.json': JSON.stringify(asOtlp(large)),
      'small.otlp.json': JSON.stringify(small),
    });
    endings.push(vscode.close);

    const inJaeger = await jaegerRound(await browser.newPage({ viewport: WIDE }), jaeger, [small, large]);
    const inEditor = await editorRound(vscode);
    await inEditor('small.otlp.json');
    const rounds: number[][] = [];
    while (rounds.length < ROUNDS)
      rounds.push([await inJaeger(), await inEditor('zipkin.otlp.json'), await inEditor('large.otlp.json')]);
    const [jaegerMs, zipkinMs, otlpMs] = [0, 1, 2].map((at) => median(rounds.map((round) => round[at])));
    return { jaegerMs, zipkinMs, otlpMs };
  } finally {
    for (const end of endings) await end();
  }
}
