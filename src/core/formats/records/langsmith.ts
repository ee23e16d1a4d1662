/**
 * LangSmith runs: from the UI, the API, a bulk export, or the batches that its SDK sends.
 * Attributes get the names that its OpenTelemetry export writes.
 */
import type { Place } from '../../store/problems';
import { asJsonText, asNumber, asObject, asObjects, asText, dig, unwrapJson, type JsonObject } from '../json/values';
import { isoToNanos, momentToNanos } from '../time';
import type { RecordFormat } from './format';
import type { EventRecord, RecordWriter } from './writer';

/** One step of `dotted_order`, which lists a run's ancestors and then itself: a start time and an id. */
const ORDER_STEP = /^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)(\d*)Z(.+)$/;

const lineageOf = (run: JsonObject) =>
  asText(run.dotted_order)
    .split('.')
    .flatMap((step) => {
      const [, year, month, day, hour, minute, second, fraction, id] = ORDER_STEP.exec(step) ?? [];
      return id ? { id, startNs: isoToNanos(`${year}-${month}-${day}T${hour}:${minute}:${second}.${fraction}0`) } : [];
    });

function readEvents(run: JsonObject): EventRecord[] {
  const events = asObjects(unwrapJson(run.events))
    .filter(({ name }) => name !== 'start' && name !== 'end')
    .map(({ name, time, kwargs }) => ({
      name: asText(name),
      timeNs: momentToNanos(time),
      attributes: { 'langsmith.token': asJsonText(asObject(kwargs).token) },
    }));
  // The server takes it from the first of these events, which an export may leave out.
  const firstNs = momentToNanos(run.first_token_time);
  const lacksFirst = firstNs !== undefined && !events.some(({ name }) => name === 'new_token');
  return lacksFirst ? [...events, { name: 'new_token', timeNs: firstNs }] : events;
}

/** The SDK's wrappers and LangChain each have a place of their own for these. A sum over a chain's children is left out. */
function readModelCall(run: JsonObject, extra: JsonObject): JsonObject {
  const [metadata, parameters, outputs] = [extra.metadata, extra.invocation_params, run.outputs].map(unwrapJson);
  const usage = asObject(
    dig(outputs, 'usage_metadata') ??
      dig(metadata, 'usage_metadata') ??
      dig(outputs, 'generations', 0, 0, 'message', 'kwargs', 'usage_metadata'),
  );
  return {
    'gen_ai.request.model': dig(metadata, 'ls_model_name') ?? dig(parameters, 'model') ?? dig(parameters, 'model_name'),
    'gen_ai.system': dig(metadata, 'ls_provider'),
    // The server writes 0 for a count that was not recorded.
    'gen_ai.usage.input_tokens': asNumber(usage.input_tokens ?? run.prompt_tokens) || undefined,
    'gen_ai.usage.output_tokens': asNumber(usage.output_tokens ?? run.completion_tokens) || undefined,
    'gen_ai.usage.cache_read.input_tokens': dig(usage.input_token_details ?? run.prompt_token_details, 'cache_read'),
    'gen_ai.usage.reasoning.output_tokens': dig(
      usage.output_token_details ?? run.completion_token_details,
      'reasoning',
    ),
    'langsmith.request.streaming': dig(unwrapJson(run.inputs), 'stream'),
  };
}

function addRun(run: JsonObject, out: RecordWriter, above?: { id: string; traceId: string }): void {
  const lineage = lineageOf(run);
  const extra = asObject(unwrapJson(run.extra));
  const id = asText(run.id);
  const parentId = asText(run.parent_run_id) || lineage.at(-2)?.id || above?.id;
  const traceId = asText(run.trace_id) || lineage[0]?.id || above?.traceId || parentId || id;
  out.add({
    traceId,
    id,
    parentId,
    name: asText(run.name),
    failed: Boolean(run.error) || run.status === 'error',
    statusMessage: asText(run.error),
    startNs: momentToNanos(run.start_time) ?? lineage.at(-1)?.startNs,
    endNs: momentToNanos(run.end_time),
    events: readEvents(run),
    attributes: {
      'langsmith.span.kind': run.run_type,
      'langsmith.metadata': extra.metadata,
      'gen_ai.prompt': asJsonText(run.inputs),
      'gen_ai.completion': asJsonText(run.outputs),
      ...(run.run_type === 'llm' && readModelCall(run, extra)),
    },
    resource: { 'service.name': run.session_name },
  });
  for (const child of asObjects(run.child_runs)) addRun(child, out, { id, traceId });
}

/** The SDK posts a run when it starts, and patches it when it ends. */
function addJoined(halves: { run: JsonObject; place: Place }[], _: unknown, out: RecordWriter): void {
  const runs = new Map<unknown, { run: JsonObject; place: Place }>();
  for (const { run, place } of halves) {
    const given = Object.entries(run).filter(
      ([, value]) => value != null && asJsonText(value)!.replace(/[[\]{}]/g, ''),
    );
    runs.set(run.id, { run: { ...runs.get(run.id)?.run, ...Object.fromEntries(given) }, place });
  }
  for (const { run, place } of runs.values()) {
    out.begin(run, place);
    addRun(run, out);
  }
}

export const langSmith: RecordFormat = {
  name: 'langsmith',
  containers: ['runs', 'post', 'patch'],
  recognises: (record) =>
    'id' in record && ('dotted_order' in record || ('run_type' in record && 'start_time' in record)),
  read(run, out) {
    if (run.run_type && run.start_time && run.end_time) addRun(run, out);
    else out.file.defer(addJoined, { run, place: out.place }, out);
  },
};
