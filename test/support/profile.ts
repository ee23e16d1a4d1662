import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

const SETTINGS = {
  'workbench.startupEditor': 'none',
  'workbench.colorTheme': 'Dark Modern',
  'workbench.tips.enabled': false,
  'workbench.reduceMotion': 'on',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.welcomePage.walkthroughs.openOnInstall': false,
  'window.menuStyle': 'custom',
  'window.titleBarStyle': 'custom',
  'files.simpleDialog.enable': true,
  // Keeps the TypeScript server from starting.
  'files.associations': { '*.ts': 'plaintext' },
  // The workspace is never trusted, so everything is tested in Restricted Mode.
  'security.workspace.trust.startupPrompt': 'never',
  'security.workspace.trust.banner': 'never',
  'security.workspace.trust.untrustedFiles': 'open',
  'chat.disableAIFeatures': true,
  'extensions.autoCheckUpdates': false,
  'extensions.ignoreRecommendations': true,
  'json.schemaDownload.enable': false,
  'npm.fetchOnlinePackageInfo': false,
  'git.enabled': false,
  // Its notice about any new port on the machine would cover the page.
  'remote.autoForwardPorts': false,
  'telemetry.telemetryLevel': 'off',
  'update.mode': 'none',
};

export function write(path: string, content: string | Uint8Array) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
}

/** A new user's VS Code folders and a workspace with these files, all in one temporary folder. */
export function createProfile(files: Record<string, string | Uint8Array> = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'ttft-lens-test-')));
  const [workspace, userData, extensions] = ['workspace', 'user', 'extensions'].map((name) => join(root, name));
  mkdirSync(workspace);
  for (const [name, content] of Object.entries(files)) write(join(workspace, name), content);
  write(join(userData, 'User', 'settings.json'), JSON.stringify(SETTINGS));
  return {
    root,
    workspace,
    args: ['--user-data-dir', userData, '--extensions-dir', extensions],
    remove: () => rmSync(root, { recursive: true, force: true, maxRetries: 5 }),
  };
}

export type Profile = ReturnType<typeof createProfile>;
