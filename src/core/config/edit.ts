/** Changes the text of `ttft-lens.json` member by member, so that its comments and layout stay. */
import {
  applyEdits,
  findNodeAtLocation,
  modify,
  parse,
  parseTree,
  visit,
  type JSONPath,
} from 'jsonc-parser/lib/esm/main.js';
import { isObject } from '../formats/json/values';
import { parseConfigText } from './parse';

export type ConfigJson = Record<string, unknown>;

const isSame = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);

function withValue(text: string, keys: JSONPath, value: unknown, isArrayInsertion = false): string {
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const formattingOptions = { insertSpaces: indent[0] === ' ', tabSize: indent.length };
  return applyEdits(text, modify(text, keys, value, { formattingOptions, isArrayInsertion }));
}

/** The library's `stripComments` does not keep the offsets. */
function withCommentsBlanked(text: string): string {
  let bare = text;
  visit(text, {
    onComment: (offset, length) =>
      void (bare = bare.slice(0, offset) + ' '.repeat(length) + bare.slice(offset + length)),
  });
  return bare;
}

/** Takes out a member and one comma. The library's own removal also takes the comments around it. */
function without(text: string, keys: JSONPath): string {
  const value = findNodeAtLocation(parseTree(text)!, keys)!;
  const { offset, length } = value.parent!.type === 'property' ? value.parent! : value;
  const bare = withCommentsBlanked(text);
  const [before, after] = [
    bare.slice(0, offset).trimEnd().length - 1,
    text.length - bare.slice(offset + length).trimStart().length,
  ];
  const comma = [after, before].find((at) => bare[at] === ',');
  const indent = /\r?\n[ \t]*$/.exec(text.slice(0, offset))?.[0] ?? '';
  // A line of its own goes with it.
  const start = /^,?[ \t]*\r?\n/.test(text.slice(offset + length)) ? offset - indent.length : offset;
  const cuts = [
    { offset: start, length: offset + length - start },
    ...(comma === undefined ? [] : [{ offset: comma, length: 1 }]),
  ];
  return applyEdits(
    text,
    cuts.map((cut) => ({ ...cut, content: '' })),
  );
}

function withList(text: string, keys: JSONPath, old: readonly unknown[], wanted: readonly unknown[]): string {
  let kept = 0;
  for (const [at, entry] of wanted.entries()) {
    // What is not wanted from here on goes, and what is wanted earlier than it stands is written anew.
    while (kept < old.length && !wanted.slice(at).some((other) => isSame(other, old[kept]))) {
      text = without(text, [...keys, at]);
      kept++;
    }
    if (kept < old.length && isSame(old[kept], entry)) kept++;
    else text = withValue(text, [...keys, at], entry, true);
  }
  for (; kept < old.length; kept++) text = without(text, [...keys, wanted.length]);
  return text;
}

function changed(text: string, keys: JSONPath, old: unknown, wanted: unknown): string {
  if (isSame(old, wanted)) return text;
  if (wanted === undefined) return without(text, keys);
  if (Array.isArray(old) && Array.isArray(wanted)) return withList(text, keys, old, wanted);
  if (!isObject(old) || !isObject(wanted)) return withValue(text, keys, wanted);
  for (const key of new Set([...Object.keys(old), ...Object.keys(wanted)]))
    text = changed(text, [...keys, key], old[key], wanted[key]);
  return text;
}

/** Throws if the text is not valid as it stands. */
export function editedConfigText(text: string, path: string, edit: (json: ConfigJson) => ConfigJson): string {
  parseConfigText(text, path);
  const jsonOf = () => (parse(text) ?? {}) as ConfigJson;
  return changed(text, [], jsonOf(), edit(jsonOf()));
}
