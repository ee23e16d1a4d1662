/** From opening one large trace to its first rows: in a real VS Code, and in Jaeger's UI. Both run in Chromium. */
import { launchBrowser } from '../../test/support/browser';
import { startJaeger } from '../../test/support/jaeger';
import { WIDE, Workbench } from '../../test/support/workbench';
import { timed } from './editor';
import { spanId } from './shapes';

const SPANS = 80_000;
const CHILDREN = 8;
const TRACE_ID = 'ab'.repeat(16);
const FILE = 'large.otlp.json';

/** A tree in Zipkin's format, which both can read. Each span shares its time among its children. */
function largeTrace() {
  const spans = [{ timestamp: (Date.now() - 600_000) * 1000, duration: 120_000_000, parentId: undefined }];
  for (let at = 1; at < SPANS; at++) {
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
    traceId: TRACE_ID,
    id: spanId(at),
    name: `step ${at % 20}`,
    localEndpoint: { serviceName: 'api' },
  }));
}

async function inJaegerMs(spans: readonly object[]): Promise<number> {
  const { url, sendZipkin, stop } = await startJaeger();
  const browser = await launchBrowser();
  try {
    await sendZipkin(spans);
    const stored = async () => (await (await fetch(`${url}/api/traces/${TRACE_ID}`)).json()).data?.[0].spans.length;
    for (let tries = 0; (await stored()) !== SPANS; tries++) if (tries === 100) throw new Error('Jaeger lost spans.');
    const page = await browser.newPage({ viewport: WIDE });
    await page.goto(`${url}/search`);
    const box = page.getByPlaceholder('Lookup by Trace ID');
    await box.fill(TRACE_ID);
    return await timed(() =>
      box.press('Enter').then(() => page.locator('.span-row').first().waitFor({ timeout: 120_000 })),
    );
  } finally {
    stop();
    await browser.close();
  }
}

async function inEditorMs(spans: readonly object[]): Promise<number> {
  const vscode = await Workbench.start({
    [FILE]: JSON.stringify(spans),
    'small.otlp.json': JSON.stringify(spans.slice(0, 9)),
  });
  try {
    // Jaeger's UI, too, has been loaded before.
    await vscode.open('small.otlp.json');
    await vscode.closeEditors();
    return await timed(async () => {
      await vscode.inExplorer(FILE).click();
      await vscode.tab('Requests');
      await vscode.lens.locator('.span-tree .row').filter({ hasText: 'step 1' }).first().waitFor();
    });
  } finally {
    await vscode.close();
  }
}

export async function waterfallTimesMs(): Promise<{ jaegerMs: number; editorMs: number }> {
  const spans = largeTrace();
  return { jaegerMs: await inJaegerMs(spans), editorMs: await inEditorMs(spans) };
}
