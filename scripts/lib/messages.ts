/** Collects the sentences that the editor can show, and checks a translation against them. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';

/** Which argument of each function is the template. */
const TEMPLATE_ARGUMENT = new Map([
  ['t', 0],
  ['message', 0],
  ['translatable', 0],
  ['phrase', 1],
]);

/** Every string literal that an expression can be, through conditionals. */
function literalsOf(node: ts.Node | undefined): string[] {
  if (node && ts.isStringLiteralLike(node)) return [node.text];
  if (node && ts.isParenthesizedExpression(node)) return literalsOf(node.expression);
  return node && ts.isConditionalExpression(node) ? [...literalsOf(node.whenTrue), ...literalsOf(node.whenFalse)] : [];
}

export function messagesIn(fileName: string, source: string): string[] {
  const messages: string[] = [];
  const visit = (node: ts.Node) => {
    if (ts.isCallExpression(node) && ts.isIdentifier(node.expression)) {
      messages.push(...literalsOf(node.arguments[TEMPLATE_ARGUMENT.get(node.expression.text) ?? -1]));
    }
    ts.forEachChild(node, visit);
  };
  visit(ts.createSourceFile(fileName, source, ts.ScriptTarget.Latest));
  return messages;
}

/** The command line stays in English, so its own sentences are left out. */
export function collectMessages(root: string): string[] {
  const files = ['src', 'webview']
    .flatMap((folder) =>
      readdirSync(join(root, folder), { recursive: true, encoding: 'utf8' }).map((name) => join(root, folder, name)),
    )
    .filter((path) => /\.tsx?$/.test(path) && !path.startsWith(join(root, 'src', 'cli')));
  return [...new Set(files.sort().flatMap((path) => messagesIn(path, readFileSync(path, 'utf8'))))];
}

const placeholdersOf = (text: string) => [...new Set(text.match(/\{\w+\}/g))].sort().join();

export function checkBundle(messages: readonly string[], bundle: Record<string, string>) {
  const known = new Set(messages);
  return {
    missing: messages.filter((message) => !bundle[message]),
    stale: Object.keys(bundle).filter((message) => !known.has(message)),
    mismatched: messages.filter(
      (message) => bundle[message] && placeholdersOf(bundle[message]) !== placeholdersOf(message),
    ),
  };
}
