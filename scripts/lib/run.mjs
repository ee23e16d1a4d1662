/** Running programs from the npm scripts, on any platform. It imports only Node, so it works before `npm ci`. */
import { spawnSync } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const WINDOWS = process.platform === 'win32';

/** Runs a program in the repository's root, and tells whether it succeeded. */
export function run(program, args, options = {}) {
  // Windows starts batch files only through its shell.
  const shell = WINDOWS && /\.(cmd|bat)$/i.test(program);
  const quote = (word) => (shell ? `"${word}"` : word);
  return spawnSync(quote(program), args.map(quote), { cwd: ROOT, stdio: 'inherit', shell, ...options }).status === 0;
}

export const runNode = (script, args = [], options = {}) =>
  run(process.execPath, [join(ROOT, script), ...args], options);

/** The full path of the first of these programs that is on the PATH. */
export function which(...names) {
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  const endings = WINDOWS ? ['.exe', '.cmd', '.bat'] : [''];
  return names
    .flatMap((name) => folders.flatMap((folder) => endings.map((ending) => join(folder, name + ending))))
    .find((path) => existsSync(path) && statSync(path).isFile());
}

export function fail(message) {
  console.error(message);
  process.exit(1);
}

/** Runs `npm ci` on a fresh clone. */
export function ensureDependencies() {
  if (existsSync(join(ROOT, 'node_modules', 'esbuild'))) return;
  console.error('Installing the dependencies with npm ci…');
  const args = ['ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'];
  if (!run(which('npm') ?? 'npm', args, { stdio: ['ignore', 2, 2] })) fail('npm ci failed.');
}

export function build(...args) {
  ensureDependencies();
  if (!runNode('esbuild.mjs', args)) fail('The build failed.');
}

/** Builds, then writes ttft-lens.vsix. */
export function packageExtension() {
  build();
  const args = ['package', '--no-dependencies', '--allow-missing-repository', '--readme-path', 'dist/details.md'];
  if (!runNode('node_modules/@vscode/vsce/vsce', [...args, '--out', 'ttft-lens.vsix'])) fail('Packaging failed.');
}
