import type { RequestRecord } from '../model/request';
import type { Message } from '../text/message';
import type { Phrase } from '../text/phrase';
import type { Finding } from './types';

/** A phrase with the requests behind it. */
export const about = (requests: readonly RequestRecord[], phrase: Phrase): Finding => ({
  ...phrase,
  requests: requests.map((request) => request.index),
});

/** Lists are written with `condition && item`. */
export type Maybe<T> = T | null | undefined | false;

export const present = <T>(items: readonly Maybe<T>[]): T[] => items.filter((item): item is T => Boolean(item));

/** Whole sentences as one paragraph under one id. Where their arguments share a name, the earlier one is kept. */
export function paragraph(id: string, sentences: readonly Maybe<Message>[]): Phrase {
  const kept = present(sentences);
  const args = Object.fromEntries(kept.toReversed().flatMap((sentence) => Object.entries(sentence.args)));
  const [first, ...rest] = kept;
  return { id, template: first?.template ?? '', args, followedBy: [...(first?.followedBy ?? []), ...rest] };
}

/** The first of the items with each key. */
export function distinctBy<T>(items: readonly T[], keyOf: (item: T) => string): T[] {
  const seen = new Set<string>();
  return items.filter((item) => !seen.has(keyOf(item)) && seen.add(keyOf(item)));
}
