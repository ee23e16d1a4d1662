/** Finds a Chromium, a VS Code and a Python for the tests, and gets them where there are none. */
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { run, runNode, which } from './run.mjs';

const CODE_SERVER_VERSION = '4.114.0';
const CACHE = join(homedir(), '.cache', 'ttft-lens');
const CODE_SERVER_PREFIX = join(CACHE, 'code-server');
const PYTHON_PREFIX = join(CACHE, 'python');
const PYTHON_PACKAGES = [
  'python=3.12',
  'fastapi-core=0.136',
  'uvicorn',
  'openai=2.29',
  'opentelemetry-sdk=1.40',
  'opentelemetry-exporter-otlp-proto-grpc',
  'opentelemetry-exporter-otlp-proto-http',
  'mypy=1.20',
  'ruff=0.16',
];

const firstExisting = (...paths) => paths.find((path) => path && existsSync(path));

export async function findChromium() {
  const { chromium } = await import('playwright-core');
  return firstExisting(
    process.env.TTFT_CHROMIUM,
    which('chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'microsoft-edge'),
    '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
    'C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe',
    'C:\\Program Files (x86)\\Microsoft\\Edge\\Application\\msedge.exe',
    chromium.executablePath(),
  );
}

export const findCodeServer = () =>
  firstExisting(process.env.TTFT_CODE_SERVER, join(CODE_SERVER_PREFIX, 'bin', 'code-server'), which('code-server'));

export async function getChromium() {
  const found = await findChromium();
  if (found) return found;
  if (which('apt-get') && process.getuid?.() === 0) {
    console.log("No Chromium found. Installing Debian's…");
    const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
    run('apt-get', ['update', '-qq'], { env });
    run('apt-get', ['install', '-y', '-qq', '--no-install-recommends', 'chromium', 'fonts-dejavu-core'], { env });
  } else {
    console.log("No Chromium found. Downloading Playwright's…");
    runNode('node_modules/playwright-core/cli.js', ['install', 'chromium']);
  }
  return findChromium();
}

function installFromCondaForge(prefix, specs) {
  const conda = which('micromamba', 'mamba', 'conda');
  if (!conda) return;
  console.log(`Installing conda-forge's ${specs[0]} into ${prefix}…`);
  run(conda, ['create', '-y', '-q', '-p', prefix, '--override-channels', '-c', 'conda-forge', ...specs]);
}

/** code-server is VS Code behind a browser, so it needs no display. */
export function getCodeServer() {
  if (!findCodeServer() && process.platform !== 'win32')
    installFromCondaForge(CODE_SERVER_PREFIX, [`code-server=${CODE_SERVER_VERSION}`]);
  return findCodeServer();
}

/** A Python with what the tests of the Python probe import and run. */
export function getPython() {
  const find = () =>
    firstExisting(process.env.TTFT_PYTHON, join(PYTHON_PREFIX, 'bin', 'python'), join(PYTHON_PREFIX, 'python.exe'));
  if (!find()) installFromCondaForge(PYTHON_PREFIX, PYTHON_PACKAGES);
  return find();
}

/** Desktop VS Code, from the cache of @vscode/test-electron or downloaded by it. */
export async function getDesktopCode() {
  if (process.env.TTFT_VSCODE) return process.env.TTFT_VSCODE;
  if (process.platform === 'linux' && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY) {
    console.log('There is no display for desktop VS Code.');
    return undefined;
  }
  console.log('Getting desktop VS Code with @vscode/test-electron…');
  try {
    const { downloadAndUnzipVSCode } = await import('@vscode/test-electron');
    return await downloadAndUnzipVSCode({ cachePath: join(CACHE, 'vscode') });
  } catch (error) {
    console.log(`It could not be downloaded: ${error.message}`);
    return undefined;
  }
}
