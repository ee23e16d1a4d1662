/** A span may be named for its whole statement. No reading of its literals is safe, so all but the verb and table go. */

const COMMENTS = /\/\*[^]*?(?:\*\/|$)|(?:^|\s)(?:--|#)[ \t][^\n]*(?:\n|$)/g;
const STRINGS = /'(?:[^'\\]|\\[^]|'')*'?/g;
const NAME = String.raw`[\x60"[]?[A-Za-z_][\w$]*[\x60"\]]?`;
const TABLE = String.raw`(${NAME}(?:\.${NAME}){0,2})`;

/** Each verb, with what leads from it to its table. */
const TO_TABLE: Readonly<Record<string, string>> = {
  select: String.raw`[^]*?\bfrom\s+${TABLE}`,
  with: String.raw`[^]*?\b(?:from|into|update)\s+${TABLE}`,
  delete: String.raw`\s+from\s+${TABLE}`,
  'insert|replace|upsert|merge': String.raw`(?:\s+\w+){0,2}?\s+into\s+${TABLE}`,
  update: String.raw`\s+${TABLE}(?=(?:\s+\w+){0,2}\s+set\b)`,
  'call|exec|execute': String.raw`\s+${TABLE}`,
  'create|alter|drop|truncate|grant': String.raw`\s+(table|index|view|user|role|database)\b`,
  'set|declare|begin|copy|explain|match|unwind': '(?!)',
};

const VERBS = Object.entries(TO_TABLE).map(([verbs, toTable]) => ({
  // An instrumentation may put its own name in front, as in `pg.query:SELECT`.
  opening: new RegExp(
    String.raw`^[\s(]*((?:[\w.-]+: ?|[\w-]+\.[\w.-]+ |(?:sql|db|query) )?)(${verbs})\b(?=\s|\*|\()`,
    'i',
  ),
  toTable: new RegExp(`^${toTable}`, 'i'),
}));

/** What a statement has and a step's name, such as `select model` or `update profile`, has not. */
const SYNTAX = /['"=*;@?<>]|\w\(|\b(where|values|limit|join)\b/i;
/** `users.find({ name: … })` */
const DOCUMENT_QUERY = /^([\w.$]+)\s*\(?\s*[[{]\s*[[{]?\s*["']?[\w$.]+["']?\s*:/;
/** `HGET profile:okafor name`. Redis's `GET` is told from HTTP's by what follows it. */
const KEY_COMMAND =
  /^(GET|SET(?:EX|NX)?|DEL|EXISTS|EXPIRE|INCR|M[GS]ET|H[GS]ET\w*|[LR]PUSH|[SZ]ADD|PUBLISH) (?!\/|\w+:\/\/)[\w.-]+:(?!\d+(\/|$))\S/;

const HTTP_DELETE = /^DELETE (\/(?!\* )|\w+:\/\/)/i;

/** `SELECT users`, or nothing for a name that is no statement. */
export function statementSummaryOf(name: string): string | undefined {
  if (HTTP_DELETE.test(name)) return undefined;
  const text = name.replace(COMMENTS, ' ');
  for (const { opening, toTable } of VERBS) {
    const [found, prefix, verb] = opening.exec(text) ?? [];
    if (found === undefined) continue;
    const rest = text.slice(found.length);
    const table = toTable.exec(rest.replace(STRINGS, "''"))?.[1]?.replace(/[`"[\]]/g, '');
    const isShouted = verb === verb!.toUpperCase();
    // A step may be named `call tool 'search'` or `call search(query)`, but a procedure's name has a mark in it.
    const isProcedure = !/^(call|exec)/i.test(verb!) || /[_.]/.test(table ?? '') || /^\s+\w+\s*\(\s*['"\d]/.test(rest);
    const isStatement = isShouted
      ? SYNTAX.test(rest) || rest.trim().includes(' ') || text !== name
      : SYNTAX.test(rest) && isProcedure && (table !== undefined || /^select$/i.test(verb!) || /= ?['"]/.test(rest));
    if (isStatement) return `${prefix}${verb!.toUpperCase()} ${table ?? ''}`.trim();
  }
  return (DOCUMENT_QUERY.exec(text) ?? KEY_COMMAND.exec(text))?.[1];
}
