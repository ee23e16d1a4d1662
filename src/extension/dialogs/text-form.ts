/** A few fields of text as one list, in which picking a line edits it. */
import * as vscode from 'vscode';
import { textOfError } from '../../core/text/message';
import { t, words } from '../language';
import { pickOne, withoutIcons } from './picks';

export interface Field {
  readonly label: string;
  readonly prompt: string;
  /** What it means to leave it empty. */
  readonly ifEmpty?: string;
  /** Throws if the text is no good. */
  check?(text: string): unknown;
}

export interface TextForm<Key extends string, Result> {
  readonly title: string;
  /** A text with no field is not asked for. */
  readonly fields: Readonly<Partial<Record<Key, Field>>>;
  /** Throws if the texts do not go together. */
  read(texts: Record<Key, string>): Result;
}

/** The message of what `check` throws, if it does. */
export function problemOf(check: () => unknown): string | undefined {
  try {
    return void check();
  } catch (error) {
    return words(textOfError(error));
  }
}

/** Undefined where the user backed out. */
export async function fillIn<Key extends string, Result>(
  { title, fields, read }: TextForm<Key, Result>,
  initial: Record<Key, string>,
): Promise<{ texts: Record<Key, string>; result: Result } | undefined> {
  for (const texts = { ...initial }; ;) {
    const problem = problemOf(() => read(texts));
    const start = { label: `$(play) ${t('Continue')}`, description: problem ?? '', key: undefined };
    const lines = (Object.entries(fields) as [Key, Field][]).map(([key, { label, ifEmpty }]) => ({
      label,
      description: withoutIcons(texts[key]) || (ifEmpty && `(${ifEmpty})`),
      key,
    }));
    const picked = await pickOne([start, ...lines], title);
    if (!picked) return undefined;
    const { key } = picked;
    if (key === undefined) {
      if (problem === undefined) return { texts, result: read(texts) };
      continue;
    }
    const { prompt, check } = fields[key]!;
    const validateInput = (text: string) => (text.trim() === '' ? undefined : problemOf(() => check?.(text.trim())));
    const text = await vscode.window.showInputBox({
      title,
      prompt,
      value: texts[key],
      validateInput,
      ignoreFocusOut: true,
    });
    texts[key] = text?.trim() ?? texts[key];
  }
}
