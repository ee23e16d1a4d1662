/** The request that each kind of endpoint expects. */
import { isAzureOpenAi, type Api, type Arm, type Plan } from './plan';
import type { Message, Prompt } from './prompts';

export const KEY_VARIABLES: Readonly<Record<Api, string>> = {
  openai: 'OPENAI_API_KEY',
  anthropic: 'ANTHROPIC_API_KEY',
};

const OPENAI = /(^|\.)openai\.com$/;

const textBlocks = (content: unknown): unknown[] =>
  Array.isArray(content) ? content : [{ type: 'text', text: content }];

/** Joined to the first message, because some chat templates refuse a second system message, or any. */
function opened({ opening, messages }: Prompt): readonly Message[] {
  if (opening === '') return messages;
  const first = messages[0]!;
  const content =
    typeof first.content === 'string'
      ? `${opening}\n\n${first.content}`
      : [...textBlocks(opening), ...textBlocks(first.content)];
  return messages.with(0, { ...first, content });
}

function openAiBody(arm: Arm, prompt: Prompt, maxTokens: number): object {
  const url = new URL(arm.url);
  // These refuse `max_tokens` for their newer models, and many other servers know nothing else.
  const cap = OPENAI.test(url.hostname) || isAzureOpenAi(url) ? 'max_completion_tokens' : 'max_tokens';
  return { messages: opened(prompt), [cap]: maxTokens, stream_options: { include_usage: true } };
}

function anthropicBody(arm: Arm, { opening, messages }: Prompt, maxTokens: number): object {
  // Anthropic caches only up to a block that asks for it.
  const caching = arm.prefix === 'cached' ? { cache_control: { type: 'ephemeral' } } : {};
  const system = [
    ...(opening === '' ? [] : [{ type: 'text', text: opening, ...caching }]),
    ...messages.filter(({ role }) => role === 'system').flatMap(({ content }) => textBlocks(content)),
  ];
  return {
    system: system.length > 0 ? system : undefined,
    messages: messages.filter(({ role }) => role !== 'system'),
    max_tokens: maxTokens,
  };
}

export function bodyOf(plan: Plan, arm: Arm, prompt: Prompt): string {
  const own = (arm.api === 'anthropic' ? anthropicBody : openAiBody)(arm, prompt, plan.maxTokens);
  const fields = Object.entries({ model: arm.model, stream: true, ...own, ...plan.body });
  return JSON.stringify(Object.fromEntries(fields.filter(([, value]) => value !== null)));
}

export function headersOf(arm: Arm, key: string | undefined): Record<string, string> {
  const headers: Record<string, string> = { 'content-type': 'application/json', accept: 'text/event-stream' };
  if (arm.api === 'anthropic') headers['anthropic-version'] = '2023-06-01';
  if (!key) return headers;
  if (arm.api === 'anthropic') headers['x-api-key'] = key;
  else if (isAzureOpenAi(new URL(arm.url))) headers['api-key'] = key;
  else headers.authorization = `Bearer ${key}`;
  return headers;
}
