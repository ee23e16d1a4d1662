/**
 * How a HAR entry is laid out as a span. It is a client span from `startedDateTime`, as long as its phases, with the
 * OpenTelemetry attributes `http.request.method`, `url.full`, `http.response.status_code`, `network.protocol.version`,
 * `http.request.header.<name>` and `http.response.header.<name>` (names in lower case, repeats joined by ", ").
 */
export const HAR = {
  /** `log.creator.name`, on the resource. */
  creator: 'har.creator',
  // Phases in ms, absent where they do not apply. They follow each other in this order, except `ssl`, which is always
  // stored as a part of `connect`.
  blocked: 'har.timings.blocked',
  dns: 'har.timings.dns',
  connect: 'har.timings.connect',
  ssl: 'har.timings.ssl',
  send: 'har.timings.send',
  wait: 'har.timings.wait',
  receive: 'har.timings.receive',
  /** True where the writer puts the whole exchange into `wait`, which then says nothing of the first byte. */
  waitIsWhole: 'har.timings.wait_is_whole',
  mimeType: 'har.response.mime_type',
  /** The browser's own error, such as `net::ERR_ABORTED`. */
  error: 'har.response.error',
  fromCache: 'har.from_cache',
  requestBody: 'har.request.body',
  /** Decoded and decompressed text. */
  responseBody: 'har.response.body',
  // One event for each server-sent event or WebSocket message, in the file's order where times are equal.
  serverSentEvent: 'sse.message',
  socketSent: 'websocket.send',
  socketReceived: 'websocket.receive',
  /** On those events: the SSE event name, and the text, which a sanitised export leaves out. */
  messageName: 'har.message.name',
  messageData: 'har.message.data',
} as const;
