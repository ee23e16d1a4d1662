import axe from 'axe-core';
import { expect } from 'vitest';
import { vscode } from './vscode';

/** What is wrong with the view on show: serious axe-core violations, sideways overflow, and figures that are none. */
export async function faults() {
  await vscode.untilShown();
  await expect.poll(() => vscode.lens.locator('.progress').count()).toBe(0);
  const body = vscode.lens.locator('body');
  const frame = await (await body.elementHandle())!.ownerFrame();
  if (!(await frame!.evaluate(() => 'axe' in window))) await frame!.evaluate(axe.source);
  return body.evaluate(async (element) => {
    const { violations, incomplete } = await window.axe.run('#root', { resultTypes: ['violations'] });
    const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
    const overflowing = [...element.querySelectorAll('.toolbar, .content, .side')].filter(
      (part) => part.scrollWidth > part.clientWidth,
    );
    return [
      ...serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`)),
      // A rule that crashes has checked nothing.
      ...incomplete.flatMap(({ id, error }) => (error ? `${id}: ${error.message}` : [])),
      ...overflowing.map((part) => `${part.className} overflows`),
      ...(element.innerHTML.match(/NaN|undefined|Infinity/g) ?? []),
    ];
  });
}
