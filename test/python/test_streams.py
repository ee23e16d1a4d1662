"""What the wrappers promise, with no server around them."""

import asyncio
import unittest
from types import SimpleNamespace

from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from ttft_lens import TtftMiddleware, acall_model, call_model

exporter = InMemorySpanExporter()
provider = TracerProvider()
provider.add_span_processor(SimpleSpanProcessor(exporter))
trace.set_tracer_provider(provider)
tracer = trace.get_tracer("test")


def finished(name="generate_answer"):
    [span] = [span for span in exporter.get_finished_spans() if span.name == name]
    return span


def broken_text_of(_event, _name):
    raise RuntimeError


class Streams(unittest.TestCase):
    def setUp(self):
        exporter.clear()

    def test_passes_the_same_chunks_and_reads_none_ahead(self):
        chunks, taken = [{"text": "a"}, {"text": "b"}], []
        stream = call_model(lambda: (taken.append(chunk) or chunk for chunk in chunks))
        self.assertEqual(taken, [])
        self.assertIs(next(stream), chunks[0])
        self.assertEqual(len(taken), 1)
        self.assertEqual(list(stream), chunks[1:])
        self.assertEqual(len(finished().attributes["ttft.chunk_offsets_ms"]), 2)

    def test_counts_neither_white_space_nor_thinking(self):
        list(call_model(lambda: ["\n", "<thi", "nk>hm", "m</th", "ink>\n", "Yes", "."]))
        self.assertEqual(len(finished().attributes["ttft.chunk_offsets_ms"]), 2)

    def test_reads_objects_as_langchain_gives_them(self):
        contents = ["", [{"type": "thinking", "thinking": "x"}], [{"type": "text", "text": "a"}], "b"]
        list(call_model(lambda: [SimpleNamespace(type="AIMessageChunk", content=one) for one in contents]))
        self.assertEqual(len(finished().attributes["ttft.chunk_offsets_ms"]), 2)

    def test_passes_an_error_on_and_records_only_its_name(self):
        def failing():
            yield "a"
            raise TimeoutError("CANARY")

        with self.assertRaisesRegex(TimeoutError, "CANARY"):
            list(call_model(failing))
        self.assertEqual(finished().attributes["error.type"], "TimeoutError")
        self.assertNotIn("CANARY", finished().to_json())

    def test_a_reader_that_leaves_early_has_cancelled(self):
        for _ in call_model(lambda: iter("abc")):
            break
        self.assertEqual(finished().attributes["error.type"], "CancelledError")

    def test_a_reader_that_leaves_after_the_last_event_has_not(self):
        for _ in call_model(lambda: [{"choices": [{"delta": {"content": "a"}, "finish_reason": "stop"}]}, {}]):
            break
        self.assertNotIn("error.type", finished().attributes)

    def test_closes_the_stream_and_shows_the_rest_of_it(self):
        closed = []

        async def source():
            try:
                yield "a"
            finally:
                closed.append(True)

        async def read():
            async with await acall_model(source) as stream:
                await stream.__anext__()
                self.assertFalse(stream.ag_running)

        asyncio.run(read())
        self.assertEqual(closed, [True])

    def test_closes_an_asynchronous_stream_whose_close_is_plain(self):
        class Source:
            is_closed = False

            async def __aiter__(self):
                yield "a"

            def close(self):
                self.is_closed = True

        async def read():
            async with await acall_model(Source) as stream:
                await stream.__anext__()
            return stream.is_closed

        self.assertTrue(asyncio.run(read()))

    def test_keeps_a_span_that_the_stream_made_current_inside_the_stream(self):
        def source():
            with tracer.start_as_current_span("sdk"):
                yield "a"
                tracer.start_span("later").end()

        for _ in call_model(source):
            self.assertIs(trace.get_current_span(), trace.INVALID_SPAN)
        self.assertIs(trace.get_current_span(), trace.INVALID_SPAN)
        self.assertEqual(finished("later").parent.span_id, finished("sdk").context.span_id)
        self.assertEqual(finished("sdk").parent.span_id, finished().context.span_id)

    def test_its_own_failure_reaches_no_one(self):
        self.assertEqual(list(call_model(lambda: "ab", text_of=broken_text_of)), ["a", "b"])
        messages = [
            {"type": "http.response.start", "status": 200, "headers": [(b"content-type", b"text/event-stream")]},
            {"type": "http.response.body", "body": b"data: \xff\n\n"},
        ]
        sent = []

        async def app(_scope, _receive, send):
            for message in messages:
                await send(message)

        async def send(message):
            sent.append(message)

        asyncio.run(TtftMiddleware(app, text_of=broken_text_of)({"type": "http", "method": "POST"}, None, send))
        self.assertEqual(sent, messages)
