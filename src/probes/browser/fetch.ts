import { scanner, type TextOf } from '../content.js';
import { quietly } from '../quietly.js';
import { CANCELLED, errorTypeOf, relayStream, withBody } from '../relay.js';
import { watchInsertion } from './insertion.js';
import { FullChainTTFTTracker, type TrackerOptions } from './tracker.js';
import { takeTrigger, watchTriggers } from './trigger.js';

export interface FetchOptions extends TrackerOptions {
  /** Finds the text in events of your own shape. */
  textOf?: TextOf;
  /** Where answers appear. The default is the whole document, which leaves out shadow roots. */
  container?: () => Node;
  /** Other origins that get `traceparent`. Their CORS policy must allow that header, or the request fails. */
  propagateTo?: string[];
}

/** Chunks are timed as they arrive, even if the page is slow to ask for them. */
const READ_AHEAD_CHUNKS = 1024;

type FetchArguments = [input: RequestInfo | URL, init?: RequestInit];

/** Marks the trigger and the fetch, and gives the options to send the request with. */
function begin(tracker: FullChainTTFTTracker, options: FetchOptions, ...[input, init]: FetchArguments) {
  const request = input instanceof Request ? input : undefined;
  const url = new URL(request?.url ?? `${input}`, document.baseURI);
  const headers = new Headers(init?.headers ?? request?.headers);
  const trigger = takeTrigger();
  if (trigger) tracker.markPromptTriggered(trigger);
  headers.set('traceparent', tracker.traceparent);
  tracker.markFetchInitiated(url, (init?.method ?? request?.method ?? 'GET').toUpperCase());
  return [location.origin, ...(options.propagateTo ?? [])].includes(url.origin) ? { ...init, headers } : init;
}

function watch(response: Response, tracker: FullChainTTFTTracker, options: FetchOptions, end: (type?: string) => void) {
  tracker.markResponseReceived(response);
  if (!response.ok || !response.body) return end();
  const { textOf, container = () => document } = options;
  const expectText = watchInsertion(container, () => tracker.recordFirstPaintAndFinalize());
  let isComplete = false;
  const scan = scanner({
    contentType: response.headers.get('content-type'),
    textOf,
    onText(text) {
      tracker.markFirstChunkReceived();
      expectText(text);
    },
    onEvent: (event) => (isComplete ||= event === '[DONE]'),
    onComment: (comment) => comment.startsWith('server-timing') && tracker.addServerTiming(comment),
  });
  const onEnd = (errorType?: string) => {
    scan();
    // Many clients hang up once they have read the last event.
    end(isComplete ? undefined : errorType);
  };
  return withBody(response, relayStream<Uint8Array>(response.body, { onChunk: scan, onEnd }, READ_AHEAD_CHUNKS));
}

/** A `fetch` that records each call as one turn. Make it when the page starts, so that it sees the key press. */
export function createTtftFetch(options: FetchOptions = {}): (...args: FetchArguments) => Promise<Response> {
  quietly(watchTriggers);
  return async (input, init) => {
    const tracker = quietly(() => new FullChainTTFTTracker(options));
    if (!tracker) return fetch(input, init);
    const signal = init?.signal ?? (input as Request).signal;
    // An abort may carry any reason. One that a time-out caused is a failure.
    const end = (name?: string) =>
      tracker.markStreamEnded(name && { name: signal?.aborted && name !== 'TimeoutError' ? CANCELLED : name });
    const response = await fetch(input, quietly(() => begin(tracker, options, input, init)) ?? init).catch((error) => {
      end(errorTypeOf(error));
      throw error;
    });
    return quietly(() => watch(response, tracker, options, end)) ?? response;
  };
}
