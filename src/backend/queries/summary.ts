/** The parts of the first screen that wait for the diagnosis or for a replay. */
import type { Incident } from '../../core/diagnosis/types';
import { present } from '../../core/lists';
import type { Requests } from '../../core/model/request';
import { joined, message, type Text } from '../../core/text/message';
import { answerOf, incidentMark } from '../../core/views/answer';
import { byWait } from '../../core/views/slowest';
import { stepList, stepNote } from '../../core/views/steps';
import type { IncidentView, StepTable, Summary } from '../../protocol/replies';
import type { Subset } from '../../protocol/view-state';
import type { Explorer } from './explorer';
import { diagnosisOf } from './selection';
import { recordingOf } from './what-if';

function incidentView(explorer: Explorer, incident: Incident): IncidentView {
  const { fromEpochMs, untilEpochMs, name, subject, example } = incident;
  const request = explorer.set.requests[example.request]!;
  // A phase that a span reports shares that span's row in the store.
  const ofSpan = [...explorer.timeline(request).rows.entries()].filter(([, { row }]) => row === example.row);
  const [index = null] = ofSpan.find(([, { label }]) => label === subject) ?? ofSpan[0] ?? [];
  return { fromEpochMs, untilEpochMs, name, mark: incidentMark(incident), suspect: { requestId: request.id, index } };
}

function examplesOf(explorer: Explorer, filter: string, incident: Incident | undefined): Summary['examples'] {
  const { counted, scope } = explorer.filtered(filter);
  const { requests } = explorer.set;
  const middleOf = (name: Text, group: Requests) =>
    group.length === 0 ? [] : [{ name, requestId: byWait(group, scope, true)[group.length >> 1]!.id }];
  if (!incident) return counted.length > 1 ? middleOf(message('Typical'), counted) : [];
  return [
    { name: message('Typical during it'), requestId: requests[incident.example.request]!.id },
    ...middleOf(
      message('Typical before it'),
      incident.before.map((index) => requests[index]!),
    ),
  ];
}

export function summary(explorer: Explorer, { set, filter }: Subset): Summary {
  return explorer.remember('summary', [filter], () => {
    const subset = { set, filter, selection: null };
    const diagnosis = diagnosisOf(explorer, { kind: 'subset', ...subset });
    const { recording, steps: costs } = recordingOf(explorer, subset);
    const { requests } = explorer.filtered(filter);
    const { title, why, toTry, change, bars } = answerOf(explorer.set, requests, diagnosis, recording, costs);
    const { incidents = [] } = diagnosis;
    return {
      title,
      why,
      toTry,
      change,
      bars,
      incidents: incidents.map((incident) => incidentView(explorer, incident)),
      examples: examplesOf(explorer, filter, incidents[0]),
    };
  });
}

export function steps(explorer: Explorer, subset: Subset): StepTable {
  const { recording, steps: costs } = recordingOf(explorer, subset);
  const { listed, rest } = stepList(costs);
  const rows = listed.map((step) => {
    const { label, name, service, slices, savedMsIfFree, time } = step;
    const sharesItsLabel = listed.some((other) => other !== step && other.label === label);
    const notes = present([sharesItsLabel && service, stepNote(step, recording.counted.length)]);
    const note = notes.length > 0 ? joined(notes, ' · ') : null;
    return { label, name, service, slices, savedMsIfFree, note, p50Ms: time.p50.ms!, p95Ms: time.p95.ms! };
  });
  return { rows, rest };
}
