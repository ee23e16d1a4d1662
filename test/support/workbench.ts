import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { resolveCliPathFromVSCodeExecutablePath } from '@vscode/test-electron';
import { _electron, type Page } from 'playwright-core';
import { ROOT, run } from '../../scripts/lib/run.mjs';
import { launchBrowser } from './browser';
import { startCodeServer } from './code-server';
import { createProfile, type Profile } from './profile';

const VSIX = join(ROOT, 'ttft-lens.vsix');
export const THEMES = ['Light Modern', 'Dark High Contrast', 'Light High Contrast', 'Dark Modern'];
export const WIDE = { width: 1600, height: 1000 };

async function inCodeServer(profile: Profile) {
  const server = await startCodeServer(profile, VSIX);
  const browser = await launchBrowser();
  const context = await browser.newContext({ viewport: WIDE, permissions: ['clipboard-read', 'clipboard-write'] });
  const page = await context.newPage();
  await page.goto(server.url, { timeout: 120_000 });
  return { page, close: () => browser.close().finally(server.stop) };
}

async function onDesktop(profile: Profile, executablePath: string) {
  run(resolveCliPathFromVSCodeExecutablePath(executablePath), [...profile.args, '--install-extension', VSIX]);
  const options = ['--skip-release-notes', '--disable-background-networking'];
  const app = await _electron.launch({ executablePath, args: [...profile.args, ...options, profile.workspace] });
  const page = await app.firstWindow();
  await page.setViewportSize(WIDE);
  return { page, close: () => app.close() };
}

/** A real VS Code with the packaged extension, driven as a user would. */
export class Workbench {
  constructor(
    readonly page: Page,
    readonly workspace: string,
    readonly close: () => Promise<void>,
  ) {
    page.setDefaultTimeout(45_000);
  }

  /** `restMs` lets VS Code's own extensions start before TTFT Lens does. */
  static async start(files: Record<string, string | Uint8Array>, restMs = 0) {
    const profile = createProfile(files);
    const desktop = process.env.TTFT_VSCODE;
    const { page, close } = await (desktop ? onDesktop(profile, desktop) : inCodeServer(profile));
    const workbench = new Workbench(page, profile.workspace, () => close().finally(profile.remove));
    await workbench.untilReady(restMs).catch(async (error) => {
      await workbench.close();
      throw error;
    });
    return workbench;
  }

  /** The document of the TTFT Lens page in view. */
  get lens() {
    return this.page.frameLocator('iframe.webview.ready:visible').frameLocator('#active-frame');
  }

  get input() {
    return this.page.locator('.quick-input-widget .quick-input-box input');
  }

  /** The path of this VS Code's own copy of the extension picks out its own backends. Not on Windows. */
  backendPids() {
    const own = join(this.workspace, '..', 'extensions');
    return execFileSync('ps', ['-A', '-ww', '-o', 'pid=,args='], { encoding: 'utf8' })
      .split('\n')
      .filter((line) => line.includes(own) && line.includes('backend.cjs'))
      .map((line) => parseInt(line));
  }

  choice(text: string | RegExp) {
    return this.page.locator('.quick-input-widget:visible .monaco-list-row').filter({ hasText: text }).first();
  }

  /** A file that is opened before the extension has started may open as text. */
  async untilReady(restMs: number) {
    await this.page.locator('.monaco-workbench .statusbar').waitFor({ timeout: 120_000 });
    await this.page.waitForTimeout(restMs);
    await this.command('TTFT Lens: Open a Sample', 40);
    await this.choice('simulated').waitFor({ timeout: 120_000 });
    await this.page.keyboard.press('Escape');
  }

  async pick(text: string | RegExp) {
    await this.choice(text).click();
  }

  /** Answers a file dialog with a path in the workspace. */
  async enterPath(name: string) {
    await this.page.locator('.quick-input-widget:visible').getByRole('button', { name: 'OK' }).waitFor();
    await this.choice('..').waitFor();
    await this.input.fill(join(this.workspace, name));
    // It ignores OK while it is still listing a folder.
    const ok = this.page.locator('.quick-input-widget:visible').getByRole('button', { name: 'OK' });
    for (let attempt = 0; attempt < 20 && (await ok.isVisible()); attempt++) {
      await ok.click({ timeout: 2000 }).catch(() => {});
      await ok.waitFor({ state: 'hidden', timeout: 2000 }).catch(() => {});
    }
  }

  inExplorer(name: string) {
    return this.page.locator('.explorer-folders-view').getByRole('treeitem', { name, exact: true });
  }

  /** Opens a file with its default editor, and waits for TTFT Lens to have something to say. */
  async open(name: string) {
    await this.inExplorer(name).dblclick();
    await this.untilShown();
  }

  async untilShown() {
    await this.lens.locator('.content h1, .content h2, .status-screen [role=alert]').first().waitFor();
  }

  /** Selects files or folders in the Explorer, and takes an item of their context menu. */
  async contextMenu(names: string[], item: string) {
    // A plain click would open the first; Escape empties the selection instead.
    const explorer = this.page.locator('.explorer-folders-view');
    await explorer.getByRole('tree').press('Escape');
    await explorer.locator('.monaco-list-row.selected').first().waitFor({ state: 'detached' });
    if (names.length > 1) for (const name of names) await this.inExplorer(name).click({ modifiers: ['ControlOrMeta'] });
    await this.inExplorer(names[0]).click({ button: 'right' });
    // A menu ignores clicks just after it has opened.
    await this.page.getByRole('menuitem', { name: item }).hover();
    await this.page.keyboard.press('Enter');
  }

  async tab(name: string) {
    await this.lens.getByRole('tablist', { name: 'Views' }).getByRole('tab', { name }).click();
  }

  async theme(name: string) {
    await this.command('Preferences: Color Theme');
    await this.choice('Dark Modern').waitFor();
    await this.input.fill(name);
    await this.page.locator('.quick-input-widget').getByText(name, { exact: true }).first().click();
  }

  async reload() {
    const unloaded = this.page.waitForEvent('load');
    await this.command('Developer: Reload Window');
    await unloaded;
    await this.lens.locator('.toolbar').waitFor({ timeout: 120_000 });
  }

  async closeEditors() {
    await this.page.keyboard.press('Escape');
    await this.command('View: Close All Editors');
    await this.page.locator('iframe.webview').first().waitFor({ state: 'detached' });
  }

  /**
   * Runs a command from the palette, by its title with its category. The palette lists what exists when it opens, and
   * closes when a webview takes the focus, so it may need asking again.
   */
  async command(title: string, attempts = 8) {
    const label = this.page
      .locator('.quick-input-widget:visible .monaco-list-row .label-name')
      .filter({ hasText: title });
    for (let attempt = 1; ; attempt++) {
      try {
        await this.page.locator('.command-center-center').click({ timeout: 4000 });
        await this.input.fill(`>${title}`, { timeout: 4000 });
        await label.first().hover({ timeout: 4000 });
        return await label.first().click({ timeout: 15_000, noWaitAfter: true });
      } catch (error) {
        if (attempt === attempts) throw error;
        await this.page.keyboard.press('Escape');
      }
    }
  }
}
