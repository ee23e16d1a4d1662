import { type Maybe, present } from '../lists';
import type { RequestRecord } from '../model/request';
import type { Message } from '../text/message';
import type { Phrase } from '../text/phrase';
import type { Finding } from './types';

/** A phrase with the requests behind it. */
export const about = (requests: readonly RequestRecord[], phrase: Phrase): Finding => ({
  ...phrase,
  requests: requests.map((request) => request.index),
});

/** Whole sentences as one paragraph under one id. Where their arguments share a name, the earlier one is kept. */
export function paragraph(id: string, sentences: readonly Maybe<Message>[]): Phrase {
  const kept = present(sentences);
  const args = Object.fromEntries(kept.toReversed().flatMap((sentence) => Object.entries(sentence.args)));
  const [first, ...rest] = kept;
  return { id, template: first?.template ?? '', args, followedBy: [...(first?.followedBy ?? []), ...rest] };
}
