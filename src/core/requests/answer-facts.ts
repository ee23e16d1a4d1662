/** What the spans around the answer say of it. Where several say the same thing, the most trusted one counts. */
import { pushAll } from '../lists';
import { blankFacts, type SpanFacts } from '../producers/facts';
import type { Rebuilt } from './rebuild';
import type { Node } from './tree/node';

export type AnswerFacts = Pick<
  SpanFacts,
  | 'model'
  | 'provider'
  | 'promptVersion'
  | 'http'
  | 'streamed'
  | 'hiddenRetries'
  | 'hiddenFallbacks'
  | 'inputTokens'
  | 'outputTokens'
  | 'cachedInputTokens'
  | 'reasoningTokens'
  | 'maxOutputTokens'
>;

/** The most trusted first. */
function answerSpansOf({ answer, chain, client, engine, llm, tree: { nodes } }: Rebuilt): Node[] {
  if (!llm) return [];
  const about = answer ? pushAll(answer.call.spans.slice(), chain.slice(chain.indexOf(answer.call.node) + 1)) : [];
  if (engine) about.push(engine);
  for (let at = chain.length - 1; at >= 0; at--) if (chain[at]!.facts.describesAnswer) about.push(chain[at]!);
  if (client) pushAll(about, client.views);
  for (const node of nodes) if (node.facts.describesAnswer && !node.facts.role && !node.facts.step) about.push(node);
  return about;
}

export function answerFactsOf(rebuilt: Rebuilt): AnswerFacts {
  const about = answerSpansOf(rebuilt);
  if (about.length === 1) return about[0]!.facts;
  const all = blankFacts([]);
  for (const { facts } of about) {
    all.model ??= facts.model;
    all.provider ??= facts.provider;
    all.promptVersion ??= facts.promptVersion;
    all.http ??= facts.http;
    all.streamed ??= facts.streamed;
    all.hiddenRetries ??= facts.hiddenRetries;
    all.hiddenFallbacks ??= facts.hiddenFallbacks;
    all.inputTokens ??= facts.inputTokens;
    all.outputTokens ??= facts.outputTokens;
    all.cachedInputTokens ??= facts.cachedInputTokens;
    all.reasoningTokens ??= facts.reasoningTokens;
    all.maxOutputTokens ??= facts.maxOutputTokens;
  }
  return all;
}
