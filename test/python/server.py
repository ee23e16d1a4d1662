"""A FastAPI service with the probe, the real OpenAI client and the real SDK. It prints its port, and serves.

Arguments: the model's address, and then any of `grpc`, `gzip` and `instrumented`. The exporter reads its own variables.
"""

import asyncio
import json
import socket
import sys

import uvicorn
from fastapi import FastAPI
from fastapi.responses import JSONResponse, StreamingResponse
from openai import AsyncOpenAI, OpenAI
from opentelemetry import trace
from opentelemetry.exporter.otlp.proto.grpc.trace_exporter import OTLPSpanExporter as GrpcExporter
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter as HttpExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from starlette.middleware.gzip import GZipMiddleware

from ttft_lens import TtftMiddleware, acall_model, call_model

model_url, *flags = sys.argv[1:]
provider = TracerProvider()
exporter = GrpcExporter() if "grpc" in flags else HttpExporter()
provider.add_span_processor(BatchSpanProcessor(exporter, schedule_delay_millis=20))
trace.set_tracer_provider(provider)
tracer = trace.get_tracer("service")

client = AsyncOpenAI(base_url=model_url, api_key="none", max_retries=0)
sync_client = OpenAI(base_url=model_url, api_key="none", max_retries=0)
QUESTION = {"model": "small", "messages": [{"role": "user", "content": "CANARY"}], "stream": True}
app = FastAPI()


def event(**fields):
    return f"data: {json.dumps(fields)}\n\n"


def text_in(chunk):
    return chunk.choices[0].delta.content if chunk.choices else None


async def ask():
    with tracer.start_as_current_span("sdk"):
        return await client.chat.completions.create(**QUESTION)


async def lazily():
    """As LangChain's `astream`, which sends nothing until it is read."""
    async for chunk in await ask():
        yield chunk


async def answer(call, hold_ms=0):
    yield event(type="status", text="Searching")
    with tracer.start_as_current_span("search"):
        await asyncio.sleep(0.1)
    async for chunk in await acall_model(call, model="small"):
        if text_in(chunk):
            with tracer.start_as_current_span("own_work"):
                await asyncio.sleep(hold_ms / 1000)
            hold_ms = 0
            yield event(text=text_in(chunk))


@app.post("/chat/{user}")
async def chat(hold_ms: int = 0, lazy: bool = False, media_type: str = "text/event-stream"):
    return StreamingResponse(answer(lazily if lazy else ask, hold_ms), media_type=media_type)


@app.post("/sync")
def sync():
    def events():
        with call_model(lambda: sync_client.chat.completions.create(**QUESTION), model="small") as stream:
            yield from (event(text=text_in(chunk)) for chunk in stream if text_in(chunk))

    return StreamingResponse(events(), media_type="text/event-stream")


@app.post("/whole")
async def whole():
    try:
        return {"text": "".join([text_in(chunk) or "" async for chunk in await acall_model(ask)])}
    except Exception as error:
        return JSONResponse({"text": type(error).__name__}, 502)


@app.post("/health")
async def health():
    return {"text": "fine"}


def instrumented(inner):
    """As OpenTelemetry's ASGI instrumentation: it starts the server's span, and ends it with the last message."""

    async def outer(scope, receive, send):
        span = tracer.start_span("POST /instrumented", kind=trace.SpanKind.SERVER)

        async def send_and_end(message):
            await send(message)
            if message["type"] == "http.response.body" and not message.get("more_body"):
                span.end()

        with trace.use_span(span):
            await inner(scope, receive, send_and_end)

    return outer


if "gzip" in flags:
    app.add_middleware(GZipMiddleware, minimum_size=1)
app.add_middleware(TtftMiddleware, timing_comment=True)

listener = socket.create_server(("127.0.0.1", 0))
listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
print(listener.getsockname()[1], flush=True)
config = uvicorn.Config(instrumented(app) if "instrumented" in flags else app, log_level="warning", lifespan="off")
uvicorn.Server(config).run([listener])
