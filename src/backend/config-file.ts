/** Finds, reads and changes `ttft-lens.json`. */
import { existsSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { editedConfigText, type ConfigJson } from '../core/config/edit';
import { CONFIG_FILE_NAME, parseConfigText } from '../core/config/parse';
import { DEFAULT_CONFIG, type Config } from '../core/config/schema';
import { replaceFile } from './replace-file';
import { readTextFile } from './text-file';

const NEW_FILE = '{\n  "version": 1\n}\n';

const isFile = (path: string) => existsSync(path) && statSync(path).isFile();

/** The nearest one at or above the first of these files or folders that has one. */
export async function findConfigFile(paths: readonly string[]): Promise<string | undefined> {
  const tried = new Set<string>();
  for (const path of paths) {
    for (let folder = resolve(path); !tried.has(folder); folder = dirname(folder)) {
      tried.add(folder);
      if (isFile(join(folder, CONFIG_FILE_NAME))) return join(folder, CONFIG_FILE_NAME);
    }
  }
  return undefined;
}

export async function loadConfigFile(path: string | undefined): Promise<Config> {
  return path === undefined ? DEFAULT_CONFIG : parseConfigText(await readTextFile(path), path);
}

/** Changes the file, or creates it. It is left as it was if it cannot be read or the result is not valid. */
export async function updateConfigFile(path: string, edit: (json: ConfigJson) => ConfigJson): Promise<Config> {
  const text = editedConfigText(isFile(path) ? await readTextFile(path) : NEW_FILE, path, edit);
  const config = parseConfigText(text, path);
  await replaceFile(path, text);
  return config;
}
