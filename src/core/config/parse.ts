import * as v from 'valibot';
import { InputError } from '../formats/input-error';
import { message, type Text } from '../text/message';
import { configSchema, type Config } from './schema';

export const CONFIG_FILE_NAME = 'ttft-lens.json';

export function parseConfigJson(text: string, path: string): unknown {
  try {
    return JSON.parse(text.replace(/^\ufeff/, '').trim() || '{}');
  } catch (error) {
    throw new InputError(message('{path} is not valid JSON: {cause}', { path, cause: (error as Error).message }));
  }
}

function problemText(issue: v.InferIssue<typeof configSchema>, path: string): Text {
  const { type, expected, received } = issue;
  const setting = v.getDotPath(issue);
  if (setting === null) return message('{path} must hold a JSON object.', { path });
  if (expected === 'never') return message('{path}: there is no setting "{setting}".', { path, setting });
  if (received === 'undefined') return message('{path}: "{setting}" is missing.', { path, setting });
  if (type === 'integer')
    return message('{path}: "{setting}" must be a whole number, not {received}.', { path, setting, received });
  return message('{path}: "{setting}" must be {expected}, not {received}.', {
    path,
    setting,
    expected: expected ?? '',
    received,
  });
}

/** A misspelt setting that was ignored would give a wrong result silently, so it is refused. */
export function parseConfig(json: unknown, path: string): Config {
  const result = v.safeParse(configSchema, json);
  if (result.success) return result.output;
  throw new InputError(problemText(result.issues[0], path));
}
