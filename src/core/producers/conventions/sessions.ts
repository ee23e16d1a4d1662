/** Where producers keep the id of a conversation. */
import type { Config } from '../../config/schema';
import { perShape } from '../../store/per-shape';
import type { Span } from '../../store/types';
import { firstText } from '../values';

/** The narrower first: one visit's session may hold several conversations. */
const KEY_PATTERNS = [
  /(^|\.)(conversation|chat)[._]?id$/i,
  // A bare `thread.id` is the operating system's thread.
  /(metadata|properties|configurable)\.thread_?id$/i,
  // MCP's and a database's sessions are connections, and LangSmith's is a project.
  /^(?!mcp\.|db\.|langsmith\.trace\.)(.*\.)?session[._]?id$|^mlflow\.trace\.session$/i,
];

const rankOf = (key: string) => KEY_PATTERNS.findIndex((pattern) => pattern.test(key));

const keysIn = perShape((shape) => shape.keys.filter((key) => rankOf(key) >= 0).sort((a, b) => rankOf(a) - rankOf(b)));

/** The id of the conversation that these spans of one request belong to. It is private. */
export function sessionIdOf(spans: Iterable<{ readonly span: Span }>, { names }: Config): string | undefined {
  const declared = Object.keys(names.attributes).filter((key) => names.attributes[key] === 'session-id');
  let best: { id: string; rank: number } | undefined;
  for (const { span } of spans) {
    const own = firstText(span, declared);
    if (own !== undefined) return own;
    const keys = keysIn(span.shape);
    if (keys.length === 0) continue;
    const [id, rank] = [firstText(span, keys), rankOf(keys[0]!)];
    if (id !== undefined && rank < (best?.rank ?? Infinity)) best = { id, rank };
  }
  return best?.id;
}
