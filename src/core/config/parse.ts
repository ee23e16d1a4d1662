/** `ttft-lens.json` as text. Like VS Code's own settings, it may have comments and trailing commas. */
import {
  findNodeAtLocation,
  getNodeValue,
  parseTree,
  printParseErrorCode,
  type JSONPath,
  type Node,
  type ParseError,
} from 'jsonc-parser/lib/esm/main.js';
import * as v from 'valibot';
import { InputError } from '../formats/input-error';
import { message, type Text } from '../text/message';
import { configSchema, type Config } from './schema';

export const CONFIG_FILE_NAME = 'ttft-lens.json';

type Issue = v.InferIssue<typeof configSchema>;

const placeOf = (path: string, text: string, offset: number): Text =>
  message('{path}, line {line}', { path, line: String(text.slice(0, offset).split(/\r\n?|\n/).length) });

function treeOf(text: string, path: string): Node | undefined {
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (!errors[0]) return tree;
  const cause = printParseErrorCode(errors[0].error)
    .replace(/\B[A-Z]/g, ' $&')
    .toLowerCase();
  throw new InputError(
    message('{path} is not valid JSON: {cause}', { path: placeOf(path, text, errors[0].offset), cause }),
  );
}

const jsonOf = (tree: Node | undefined): unknown => (tree ? getNodeValue(tree) : {});

function problemText(issue: Issue, path: Text): Text {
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
export function parseConfig(json: unknown, path: string, locate: (issue: Issue) => Text = () => path): Config {
  const result = v.safeParse(configSchema, json);
  if (result.success) return result.output;
  throw new InputError(problemText(result.issues[0], locate(result.issues[0])));
}

export function parseConfigText(text: string, path: string): Config {
  const tree = treeOf(text, path);
  return parseConfig(jsonOf(tree), path, (issue) => {
    const keys = (issue.path ?? []).map(({ key }) => key) as JSONPath;
    // A setting that is missing has no place, but the object that lacks it has.
    const node = tree && (findNodeAtLocation(tree, keys) ?? findNodeAtLocation(tree, keys.slice(0, -1)));
    return node && keys.length > 0 ? placeOf(path, text, node.offset) : path;
  });
}
