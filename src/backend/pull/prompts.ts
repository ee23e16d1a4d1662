/**
 * Where instrumentation records what went into a model or a step. This is most of a trace's bytes, and the analysis reads
 * only that such a key is there, and whether a recorded request asked for a stream. Answers are not listed: they show
 * which call answered, and whether a step held text or only tool calls.
 */
import { dig, unwrapJson } from '../../core/formats/json/values';

/** A point is itself, `*` is any text, and `#` is a number. */
const patternOf = (...names: string[]) =>
  `^(${names.join('|')})$`.replaceAll('.', '\\.').replaceAll('*', '.+').replaceAll('#', '[0-9]+');

/** Both are written for JavaScript and for ClickHouse's RE2 alike. */
export const PROMPT_KEY = patternOf(
  'gen_ai.(prompt|input.messages|system_instructions|tool.definitions|tool.call.(arguments|result))',
  'gen_ai.(prompt.#.(content|tool_calls.*)|retrieval.(documents|query.text))',
  'llm.(input_messages.*|prompts(.*)?|prompt_template.(template|variables)|tools.*|request.functions.*)',
  // LiteLLM's raw request, under its provider's name.
  'llm.*.(messages|prompt|input|system)',
  'input.value|embedding.embeddings.*|reranker.query',
  '(retrieval.|reranker.(input|output)_)documents.#.document.(content|metadata)',
  'ai.(prompt(.messages|.tools)?|values?|embeddings?|documents|toolCall.(args|result))',
  'traceloop.entity.input|mlflow.(spanInputs|chat.(messages|tools))|langfuse.(observation|trace).input',
  'pydantic_ai.all_messages|all_messages_events|system_prompt|lk.(chat_ctx|instructions|user_input|user_transcript)',
);
/** Events whose every attribute is input. */
export const PROMPT_EVENT = patternOf('gen_ai.((system|user|assistant|tool).message|content.prompt)');
/** Keys that look like a prompt's, and hold its size or price. */
export const AMOUNT_KEY = patternOf('llm.(token_count|cost|usage).*');

const [IS_PROMPT, IS_AMOUNT] = [new RegExp(PROMPT_KEY), new RegExp(AMOUNT_KEY)];

export const isPromptKey = (key: string): boolean => IS_PROMPT.test(key) && !IS_AMOUNT.test(key);

export const LEFT_OUT = '(not pulled)';

/** What stands in a prompt's place. */
export function withoutPrompt(value: unknown): string {
  const stream = dig(unwrapJson(value), 'stream');
  return typeof stream === 'boolean' ? JSON.stringify({ stream }) : LEFT_OUT;
}
