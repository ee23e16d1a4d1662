import { describe, expect, it } from 'vitest';
import { vscode } from '../vscode';

async function expectLinkToLeadToItsPage() {
  await vscode.lens.getByRole('link', { name: 'Privacy', exact: true }).first().click();
  const heading = vscode.lens.getByRole('heading', { name: 'Privacy', exact: true, level: 1 });
  await expect
    .poll(() => heading.evaluate((element) => Math.abs(element.getBoundingClientRect().top)))
    .toBeLessThan(200);
}

describe('the manual', () => {
  it('opens with its picture, and its links work', async () => {
    await vscode.command('TTFT Lens: Open the Manual');
    const picture = vscode.lens.getByRole('img').first();
    await expect.poll(() => picture.evaluate((image) => image.naturalWidth)).toBeGreaterThan(1000);
    await expectLinkToLeadToItsPage();
  });

  it("is on the extension's own page, where its links work too", async () => {
    await vscode.command('Extensions: Show Installed Extensions');
    await vscode.page.locator('.extension-list-item').filter({ hasText: 'TTFT Lens' }).first().click();
    await expectLinkToLeadToItsPage();
    expect(await vscode.lens.locator('img').count()).toBe(0);
    await vscode.command('View: Show Explorer');
  });
});
