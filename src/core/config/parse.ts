import * as v from 'valibot';
import { InputError } from '../formats/input-error';
import { t } from '../text/translate';
import { configSchema, type Config } from './schema';

export const CONFIG_FILE_NAME = 'ttft-lens.json';

export function parseConfigJson(text: string, path: string): unknown {
  try {
    return JSON.parse(text.replace(/^\ufeff/, '').trim() || '{}');
  } catch (error) {
    throw new InputError(t('{path} is not valid JSON: {cause}', { path, cause: (error as Error).message }));
  }
}

/** A misspelt setting that was ignored would give a wrong result silently, so it is refused. */
export function parseConfig(json: unknown, path: string): Config {
  const result = v.safeParse(configSchema, json);
  if (result.success) return result.output;
  const [issue] = result.issues;
  const setting = v.getDotPath(issue) ?? '';
  const message =
    issue.expected === 'never'
      ? t('{path}: there is no setting "{setting}".', { path, setting })
      : t('{path}: "{setting}" must be {expected}, not {received}.', {
          path,
          setting,
          expected: issue.expected ?? '',
          received: issue.received,
        });
  throw new InputError(message);
}
