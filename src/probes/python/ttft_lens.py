"""TTFT Lens's probe for Python servers. It needs Python 3.9 or later, and only opentelemetry-api.

    from ttft_lens import TtftMiddleware, acall_model

    app.add_middleware(TtftMiddleware)  # after all others, so that it sees what really leaves

    stream = await acall_model(
        lambda: client.chat.completions.create(model=model, messages=messages, stream=True), model=model
    )
    async for chunk in stream: ...  # with a synchronous client: for chunk in call_model(...)

It marks when the model's first text arrived (t4), and when the first and last text left the server (t5, t6).
It looks at text but records none, reads nothing ahead, and raises no error of its own. MIT licence.
"""

from __future__ import annotations

import codecs
import inspect
import json
import re
import time
import zlib
from collections.abc import AsyncIterable, Awaitable, Callable, Iterable, Iterator, Mapping, MutableMapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any, Generic, Optional, TypeVar

from opentelemetry import context, propagate, trace
from opentelemetry.util.types import AttributeValue

__all__ = [
    "AsyncModelStream",
    "ModelStream",
    "TextOf",
    "TtftMiddleware",
    "acall_model",
    "call_model",
    "default_text_of",
]

Chunk = TypeVar("Chunk")
Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]

TextOf = Callable[[Any, str], Optional[str]]
"""Gives the visible text of one event, or None for a role, a status, reasoning or a tool call.

It gets the event (parsed, if it is JSON) and its SSE event name, which may be empty.
"""

_tracer = trace.get_tracer("ttft-lens/server")
_CANCELLED = "CancelledError"


# ---- Telling the answer's text from a stream's other events ----

_TEXT_PATHS = (
    "choices.0.delta.content",
    "choices.0.delta.content.0.text",
    "choices.0.delta.content.1.text",
    "choices.0.delta.refusal",
    "choices.0.message.content",
    "choices.0.text",
    "delta.text",
    "message.content",
    "response",
    "delta",
    "content",
    "content.0.text",
    "text",
    "token",
)
_TEXT_TYPE = re.compile(r"^$|text|token|content|delta|chunk|answer|^message$", re.IGNORECASE)
_OTHER_TYPE = re.compile(r"reason|think|tool|function|status|context|audio|done|start", re.IGNORECASE)
_SSE_START = re.compile(r"\s*(data|event|id|retry)?:")
# JSON lines, or the Vercel AI SDK's older `0:"text"` lines.
_LINES_START = re.compile(r'\s*(\{"|\w:["{[])')
_FIELD = re.compile(r"(\w*): ?(.*)", re.DOTALL)
_THINKING = re.compile(r"^<think(ing)?>.*?</think(ing)?>\s*", re.DOTALL)


def _value_at(value: Any, path: str) -> Any:
    """Reads parsed JSON and an SDK's objects alike."""
    for key in path.split("."):
        if isinstance(value, Mapping):
            value = value.get(key)
        elif isinstance(value, (list, tuple)):
            value = value[int(key)] if key.isdigit() and int(key) < len(value) else None
        else:
            value = getattr(value, key, None)
        if value is None:
            break
    return value


def default_text_of(event: Any, name: str = "") -> str | None:
    """Knows OpenAI, Anthropic, Gemini, Ollama, the Vercel AI SDK and LangChain, and shapes such as {"text": ...}."""
    kind = str(_value_at(event, "type") or _value_at(event, "event") or name)
    if not _TEXT_TYPE.search(kind) or _OTHER_TYPE.search(kind):
        return None
    if isinstance(event, (str, int, float)):
        return str(event)
    gemini_part = _value_at(event, "candidates.0.content.parts.0")
    if gemini_part is not None:
        return None if _value_at(gemini_part, "thought") else _value_at(gemini_part, "text")
    texts = (_value_at(event, path) for path in _TEXT_PATHS)
    return next((text for text in texts if isinstance(text, str) and text), None)


def _parsed(data: str) -> Any:
    try:
        return json.loads(data)
    except ValueError:
        return None


class _Scanner:
    """Is fed a stream's events, or its body, and calls `on_text` for each piece of the answer."""

    def __init__(
        self,
        on_text: Callable[[str], None],
        text_of: TextOf,
        content_type: str = "",
        on_event: Callable[[Any], None] | None = None,
    ) -> None:
        self._on_text = on_text
        self._text_of = text_of
        self._on_event = on_event
        self._framing = "sse" if "event-stream" in content_type else "lines" if "json" in content_type else ""
        self._decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        self._rest = ""
        self._event_name = ""
        self._head: str | None = ""

    def feed_event(self, event: Any) -> None:
        if self._on_event:
            self._on_event(event)
        text = None if event == "[DONE]" else self._text_of(event, self._event_name)
        if text and self._is_answer(text):
            self._on_text(text)

    def feed_body(self, body: bytes, is_last: bool = False) -> None:
        text = self._decoder.decode(body, is_last)
        if text and not self._framing:
            self._framing = "sse" if _SSE_START.match(text) else "lines" if _LINES_START.match(text) else "plain"
        if self._framing == "plain":
            if text:
                self.feed_event(text)
            return
        # A last CR may be half of a CRLF, so it waits for what follows.
        lines = re.split(r"\r\n?|\n" if is_last else r"\r\n|\n|\r(?!\Z)", self._rest + text)
        self._rest = "" if is_last else lines.pop()
        for line in lines:
            self._feed_line(line)

    def _feed_line(self, line: str) -> None:
        match = _FIELD.match(line)
        field, value = match.groups() if match else (None, "")
        if not line:
            self._event_name = ""
        elif self._framing == "lines":
            self.feed_event(_parsed(value if field == "0" else line))
        elif field == "data":
            event = _parsed(value)
            self.feed_event(value if event is None else event)
        elif field == "event":
            self._event_name = value

    def _is_answer(self, text: str) -> bool:
        """Leading white space and an inline <think> are not the answer."""
        if self._head is None:
            return True
        self._head = head = _THINKING.sub("", (self._head + text).lstrip())
        if "<thinking>".startswith(head) or "<think>".startswith(head):
            return False
        # Of the reasoning, only its tag and what may be the start of the closing one are kept.
        is_thinking = head.startswith(("<think>", "<thinking>"))
        self._head = "<think>" + head[-len("</thinking>") :] if is_thinking else None
        return not is_thinking


# ---- One request's times, which the middleware and the model call share ----


def _now_ms() -> float:
    return time.perf_counter() * 1000


class _Turn:
    def __init__(self, span: trace.Span) -> None:
        self.span = span
        # An SDK's span shows when it started. The API does not promise that, so failing it the turn starts now.
        start_ns = getattr(span, "start_time", None) or time.time_ns()
        self.received_ms = _now_ms() - max(0, time.time_ns() - start_ns) / 1e6
        self.call: _ModelCall | None = None
        self.forwarded_ms: float | None = None

    def server_timing(self) -> str:
        sent_ms, first_ms = (self.call.sent_ms, self.call.first_text_ms) if self.call else (None, None)
        stretches = (
            ("before_model", self.received_ms, sent_ms),
            ("model_call", sent_ms, first_ms),
            ("forwarding", first_ms, self.forwarded_ms),
            ("application", self.received_ms, self.forwarded_ms),
        )
        return ", ".join(
            f"ttft.{name};dur={end - start:.1f}"
            for name, start, end in stretches
            if start is not None and end is not None and end >= start
        )


_current_turn: ContextVar[_Turn | None] = ContextVar("ttft_lens_turn", default=None)


# ---- The answering call: its span, its first text (t4) and each later chunk ----

# Anthropic's `input_tokens` leaves out cached tokens, so only OpenAI's names are copied.
_USAGE_PATHS = {
    "gen_ai.usage.input_tokens": "usage.prompt_tokens",
    "gen_ai.usage.output_tokens": "usage.completion_tokens",
    "gen_ai.usage.cache_read.input_tokens": "usage.prompt_tokens_details.cached_tokens",
}


class _ModelCall:
    def __init__(self, model: str | None, attributes: Mapping[str, AttributeValue] | None, text_of: TextOf) -> None:
        self._span: trace.Span = trace.INVALID_SPAN
        self._context = context.get_current()
        with suppress(Exception):
            self._span = _tracer.start_span(
                "generate_answer",
                kind=trace.SpanKind.CLIENT,
                attributes={
                    "gen_ai.operation.name": "chat",
                    **({"gen_ai.request.model": model} if model else {}),
                    **(attributes or {}),
                },
            )
            self._context = trace.set_span_in_context(self._span)
        self.sent_ms = _now_ms()
        self.first_text_ms: float | None = None
        self._offsets_ms: list[float] = []
        self._is_complete = False
        self._has_ended = False
        self._scanner = _Scanner(self._on_text, text_of, on_event=self._on_event)
        turn = _current_turn.get()
        # Of several calls, the last one before the first text is forwarded is the one that answered.
        if turn and turn.forwarded_ms is None:
            turn.call = self

    @contextmanager
    def running(self) -> Iterator[None]:
        """Makes the span current while the client works, so that its spans and the engine's are children of it.

        A lazy stream sends its request only when it is first read, so each read runs in here too. The span is not
        current between reads, where the application works.
        """
        token = context.attach(self._context)
        try:
            yield
        except (StopIteration, StopAsyncIteration):
            self.end()
            raise
        except BaseException as error:
            # Only the name: a message may quote a prompt.
            self.end(type(error).__name__)
            raise
        finally:
            # The stream may have made a span of its own current, and must find it so at the next read.
            self._context = context.get_current()
            context.detach(token)

    def see(self, chunk: object) -> None:
        with suppress(Exception):
            if isinstance(chunk, bytes):
                self._scanner.feed_body(chunk)
            else:
                self._scanner.feed_event(chunk)

    def end(self, error_type: str | None = None) -> None:
        if self._has_ended:
            return
        self._has_ended = True
        with suppress(Exception):
            self._scanner.feed_body(b"", is_last=True)
        with suppress(Exception):
            if self._offsets_ms:
                self._span.set_attribute("ttft.chunk_offsets_ms", self._offsets_ms)
            # Leaving the loop after the last event cancels nothing.
            if error_type and not self._is_complete:
                self._span.set_attribute("error.type", error_type)
                self._span.set_status(trace.StatusCode.ERROR)
            self._span.end()

    def _on_text(self, _text: str) -> None:
        now_ms = _now_ms()
        if self.first_text_ms is None:
            self.first_text_ms = now_ms
            self._span.add_event("ttft.first_content.received")
        self._offsets_ms.append(round(now_ms - self.sent_ms, 2))

    def _on_event(self, event: Any) -> None:
        is_last = event == "[DONE]" or _value_at(event, "type") == "message_stop"
        if is_last or _value_at(event, "choices.0.finish_reason"):
            self._is_complete = True
        for key, path in _USAGE_PATHS.items():
            count = _value_at(event, path)
            if isinstance(count, int):
                self._span.set_attribute(key, count)


class _WatchedStream:
    def __init__(self, source: Any, call: _ModelCall) -> None:
        self._source = source
        self._call = call

    def __getattr__(self, name: str) -> Any:
        """The rest of the client's stream object, such as its `response`."""
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._source, name)

    def __del__(self) -> None:
        # Nothing else tells of a reader that broke out of its loop.
        self._call.end(_CANCELLED)


class ModelStream(_WatchedStream, Generic[Chunk]):
    """The same chunks as the stream that it wraps."""

    def __init__(self, source: Iterable[Chunk], call: _ModelCall) -> None:
        super().__init__(source, call)
        self._chunks = iter(source)

    def __iter__(self) -> ModelStream[Chunk]:
        return self

    def __next__(self) -> Chunk:
        with self._call.running():
            chunk = next(self._chunks)
        self._call.see(chunk)
        return chunk

    def close(self) -> None:
        self._call.end(_CANCELLED)
        if hasattr(self._source, "close"):
            with self._call.running():
                self._source.close()

    def __enter__(self) -> ModelStream[Chunk]:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()


class AsyncModelStream(_WatchedStream, Generic[Chunk]):
    """The same chunks as the stream that it wraps."""

    def __init__(self, source: AsyncIterable[Chunk], call: _ModelCall) -> None:
        super().__init__(source, call)
        self._chunks = source.__aiter__()

    def __aiter__(self) -> AsyncModelStream[Chunk]:
        return self

    async def __anext__(self) -> Chunk:
        with self._call.running():
            chunk = await self._chunks.__anext__()
        self._call.see(chunk)
        return chunk

    async def aclose(self) -> None:
        self._call.end(_CANCELLED)
        # A generator has `aclose`, and OpenAI's stream `close`. Some asynchronous streams close without waiting.
        close = getattr(self._source, "aclose", None) or getattr(self._source, "close", None)
        if close:
            with self._call.running():
                closing = close()
                if inspect.isawaitable(closing):
                    await closing

    close = aclose

    async def __aenter__(self) -> AsyncModelStream[Chunk]:
        return self

    async def __aexit__(self, *_error: object) -> None:
        await self.aclose()


def call_model(
    call: Callable[[], Iterable[Chunk]],
    *,
    model: str | None = None,
    attributes: Mapping[str, AttributeValue] | None = None,
    text_of: TextOf = default_text_of,
) -> ModelStream[Chunk]:
    """Makes the answering call inside a span of its own, which ends with the stream. Read the stream that this returns.

    The chunks may be an SDK's objects, dictionaries, pieces of the answer's text, or the bytes of an HTTP body.
    """
    watched = _ModelCall(model, attributes, text_of)
    with watched.running():
        return ModelStream(call(), watched)


async def acall_model(
    call: Callable[[], Awaitable[AsyncIterable[Chunk]] | AsyncIterable[Chunk]],
    *,
    model: str | None = None,
    attributes: Mapping[str, AttributeValue] | None = None,
    text_of: TextOf = default_text_of,
) -> AsyncModelStream[Chunk]:
    """The same as `call_model`, for an asynchronous client."""
    watched = _ModelCall(model, attributes, text_of)
    with watched.running():
        result = call()
        return AsyncModelStream(await result if inspect.isawaitable(result) else result, watched)


# ---- The response: its first and last text (t5, t6) ----

_STREAM_TYPE = re.compile(r"event-stream|ndjson|jsonl")
_MOST_UNDECIDED_BYTES = 65536
# Takes a gzip header or a zlib one.
_ANY_ZLIB_HEADER = zlib.MAX_WBITS | 32


class _Response:
    """Sees each message just before it is sent, since the last one ends the server's span."""

    def __init__(self, turn: _Turn, text_of: TextOf, timing_comment: bool) -> None:
        self._turn = turn
        self._text_of = text_of
        self._timing_comment = timing_comment
        self.status = 0
        self._headers: dict[str, str] = {}
        # The start of the body, until it is known whether this is an answer. None once that is settled.
        self._undecided: bytes | None = b""
        self._scanner: _Scanner | None = None
        self._decompress: Callable[[bytes], bytes] | None = None
        self._last_text_ns: int | None = None
        # The last bytes sent before the first text.
        self._tail = b"\n\n"

    def see(self, message: Message) -> Message:
        """Returns the message to send in its place."""
        if message["type"] == "http.response.start":
            return self._see_start(message)
        if message["type"] != "http.response.body":
            return message
        body, is_last = bytes(message.get("body", b"")), not message.get("more_body", False)
        if self._undecided is not None:
            self._decide(self._undecided, body)
        if not self._scanner:
            return message

        had_text = self._turn.forwarded_ms is not None
        self._scanner.feed_body(self._decompress(body) if self._decompress else body, is_last)
        comment = b"" if had_text else self._comment()
        self._tail = (self._tail + body[-3:])[-3:]
        if is_last:
            self.end()
        return {**message, "body": comment + body} if comment else message

    def end(self) -> None:
        last_text_ns, self._last_text_ns = self._last_text_ns, None
        if last_text_ns is not None and self._turn.span.is_recording():
            self._turn.span.add_event("ttft.last_content.forwarded", timestamp=last_text_ns)

    def _see_start(self, message: Message) -> Message:
        headers = list(message.get("headers", ()))
        self.status = message["status"]
        self._headers = {name.decode("latin-1").lower(): value.decode("latin-1") for name, value in headers}
        timings = self._turn.server_timing()
        return {**message, "headers": [*headers, *([(b"server-timing", timings.encode())] if timings else [])]}

    def _decide(self, earlier: bytes, body: bytes) -> None:
        content_type = self._headers.get("content-type", "")
        encoding = self._headers.get("content-encoding", "identity")
        self._undecided = None
        # An error page holds no answer.
        if self.status >= 400:
            return
        # The middleware sees every route, and most are no answers. But a status may be sent before the model is called.
        if not self._turn.call and not _STREAM_TYPE.search(content_type):
            if len(earlier) + len(body) <= _MOST_UNDECIDED_BYTES:
                self._undecided = earlier + body
            return
        if encoding != "identity":
            self._turn.span.set_attribute("ttft.content_encoding", encoding)
            # Without a decoder the marks stay unknown.
            if encoding not in ("gzip", "deflate"):
                return
            # A compressor may hold the text, which has left only once the bytes sent so far give it back.
            self._decompress = zlib.decompressobj(_ANY_ZLIB_HEADER).decompress
            self._decompress(earlier)
        self._scanner = _Scanner(self._on_text, self._text_of, content_type)

    def _on_text(self, _text: str) -> None:
        self._last_text_ns = time.time_ns()
        if self._turn.forwarded_ms is None:
            self._turn.forwarded_ms = _now_ms()
            self._turn.span.add_event("ttft.first_content.forwarded", timestamp=self._last_text_ns)

    def _comment(self) -> bytes:
        """It may stand only between two lines of an event stream that has no compression and no declared length."""
        is_due = self._timing_comment and self._turn.forwarded_ms is not None
        is_events = "event-stream" in self._headers.get("content-type", "")
        is_fixed = self._decompress is not None or "content-length" in self._headers
        if not is_due or not is_events or is_fixed or not self._tail.endswith(b"\n"):
            return b""
        # Inside an event, a blank line would end it.
        ending = "\n\n" if self._tail.endswith((b"\n\n", b"\n\r\n")) else "\n"
        return f": server-timing {self._turn.server_timing()}{ending}".encode()


@contextmanager
def _server_span(scope: Message) -> Iterator[trace.Span]:
    """The framework's instrumentation has usually begun one. Otherwise this does."""
    current = trace.get_current_span()
    if current.get_span_context().is_valid:
        yield current
        return
    method = scope.get("method", "HTTP")
    span: trace.Span = trace.INVALID_SPAN
    with suppress(Exception):
        headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope.get("headers", ())}
        span = _tracer.start_span(
            method, propagate.extract(headers), trace.SpanKind.SERVER, {"http.request.method": method}
        )
    error_type = None
    try:
        with trace.use_span(span, record_exception=False, set_status_on_exception=False):
            yield span
    except BaseException as error:
        error_type = type(error).__name__
        raise
    finally:
        with suppress(Exception):
            # The route's template, and never the path, which may name a person.
            route = getattr(scope.get("route"), "path", None)
            if route:
                span.update_name(f"{method} {route}")
                span.set_attribute("http.route", route)
            if error_type:
                span.set_attribute("error.type", error_type)
                span.set_status(trace.StatusCode.ERROR)
            span.end()


class TtftMiddleware:
    """ASGI middleware that marks when an answer's first and last text leave, and adds a Server-Timing header.

    It watches event streams, JSON lines, and the response to any request that used `call_model` or `acall_model`.
    With `timing_comment`, an event stream also gets the timings as a comment just before its first text.
    """

    def __init__(
        self,
        app: Callable[[Message, Receive, Send], Awaitable[None]],
        *,
        timing_comment: bool = False,
        text_of: TextOf = default_text_of,
    ) -> None:
        self.app = app
        self._timing_comment = timing_comment
        self._text_of = text_of

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        with _server_span(scope) as span:
            turn = _Turn(span)
            response = _Response(turn, self._text_of, self._timing_comment)

            async def send_watched(message: Message) -> None:
                with suppress(Exception):
                    message = response.see(message)
                await send(message)

            token = _current_turn.set(turn)
            try:
                await self.app(scope, receive, send_watched)
            finally:
                _current_turn.reset(token)
                with suppress(Exception):
                    response.end()
                    if response.status and span.is_recording():
                        span.set_attribute("http.response.status_code", response.status)
