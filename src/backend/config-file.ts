/** Finds, reads and changes `ttft-lens.json`. */
import { readFile, rename, stat, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { CONFIG_FILE_NAME, parseConfig, parseConfigJson } from '../core/config/parse';
import { DEFAULT_CONFIG, type Config } from '../core/config/schema';
import { InputError } from '../core/formats/input-error';
import { message } from '../core/text/message';

const isFile = async (path: string) => (await stat(path).catch(() => undefined))?.isFile() === true;

/** The nearest one at or above the first of these files or folders that has one. */
export async function findConfigFile(paths: readonly string[]): Promise<string | undefined> {
  for (const path of paths) {
    for (let folder = resolve(path), below = ''; folder !== below; [below, folder] = [folder, dirname(folder)]) {
      if (await isFile(join(folder, CONFIG_FILE_NAME))) return join(folder, CONFIG_FILE_NAME);
    }
  }
  return undefined;
}

async function readJson(path: string): Promise<unknown> {
  const bytes = await readFile(path).catch((error: NodeJS.ErrnoException) => {
    throw new InputError(message('{path} cannot be read ({cause}).', { path, cause: error.code ?? error.message }));
  });
  // A redirect in Windows PowerShell writes UTF-16.
  return parseConfigJson(bytes.toString(bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf16le' : 'utf8'), path);
}

export async function loadConfigFile(path: string | undefined): Promise<Config> {
  return path === undefined ? DEFAULT_CONFIG : parseConfig(await readJson(path), path);
}

/** Changes the file, or creates it. It is left as it was if it cannot be read or the result is not valid. */
export async function updateConfigFile(
  path: string,
  edit: (json: Record<string, unknown>) => Record<string, unknown>,
): Promise<Config> {
  const before = (await isFile(path)) ? await readJson(path) : { version: 1 };
  parseConfig(before, path);
  const after = edit(before as Record<string, unknown>);
  const config = parseConfig(after, path);
  const temporary = `${path}.${process.pid}.tmp`;
  await writeFile(temporary, `${JSON.stringify(after, null, 2)}\n`);
  await rename(temporary, path);
  return config;
}
