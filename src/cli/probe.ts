/** `ttft-lens probe`: puts a probe into the user's project as one file, so that no package has to be installed. */
import { existsSync, mkdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Argument, type Command } from 'commander';
import { replaceFile } from '../backend/replace-file';
import { builtProbeFor, PROBE_NAMES, PROBES, usualFileName, type ProbeName } from '../core/model/probes';
import { UsageError } from './exit';
import { say } from './stderr';

interface Options {
  out: string;
  force?: boolean;
}

function sourceFor(name: ProbeName, target: string): string {
  const built = builtProbeFor(name, target);
  if (built) return readFileSync(join(__dirname, built), 'utf8');
  const endings = Object.keys(PROBES[name].endings).map((ending) => `.${ending}`);
  throw new UsageError(`--out: give a folder, or a file that ends in ${endings.join(' or ')}.`);
}

async function writeProbe(name: ProbeName, { out, force }: Options): Promise<void> {
  if (out === '-') return void process.stdout.write(sourceFor(name, usualFileName(name)));
  const isFolder = /[/\\]$/.test(out) || statSync(out, { throwIfNoEntry: false })?.isDirectory();
  const isTypeScriptProject = ['.', out].some((folder) => existsSync(join(folder, 'tsconfig.json')));
  const path = isFolder ? join(out, usualFileName(name, isTypeScriptProject)) : out;
  const source = sourceFor(name, path);
  if (!force && existsSync(path) && readFileSync(path, 'utf8') !== source)
    throw new UsageError(`${path} holds something else, and was left as it is. --force replaces it.`);
  try {
    mkdirSync(dirname(path), { recursive: true });
    await replaceFile(path, source);
  } catch (error) {
    throw new UsageError(`Cannot write ${path} (${(error as NodeJS.ErrnoException).code}).`);
  }
  const { install } = PROBES[name];
  say(`Wrote ${path}. Its first lines show how to use it.${install ? ` It needs: ${install}` : ''}`);
}

export function addProbeCommand(program: Command): void {
  program
    .command('probe')
    .description('write a probe into your project as one file, to record the marks that traces lack')
    .addArgument(new Argument('<kind>', 'for a Python server, a Node server or a web page').choices(PROBE_NAMES))
    .option('-o, --out <path>', 'a folder, or a file whose ending chooses the language; - is standard output', '.')
    .option('--force', 'replace a file that holds something else, such as an older probe')
    .action(writeProbe);
}
