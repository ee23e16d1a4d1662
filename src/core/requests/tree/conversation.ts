/** A trace that holds a whole conversation, such as a voice call: its turns, and when each one's wait began. */
import type { SpanFacts, VoiceFacts } from '../../producers/facts';
import { gather } from './forest';
import { byStart, callsModel, detach, labelOf, link, preorder, standIn, waitStartMsOf, type DraftNode } from './node';

const isTurnSpan = ({ facts }: DraftNode) => facts.role === 'turn' || facts.role === 'user-turn';
const transcribes = ({ facts }: DraftNode) => facts.step === 'transcription';
const holds = (top: DraftNode, test: (node: DraftNode) => boolean) => preorder(top).some(test);
const plays = ({ facts }: DraftNode) => facts.role === 'playout';

/** What the user said, and the generations that answer it: more than one after a tool, or where one was discarded. */
function groupTurnSpans(spans: readonly DraftNode[]): DraftNode[][] {
  const groups: DraftNode[][] = [];
  for (const span of spans.toSorted(byStart)) {
    const open = groups.at(-1);
    const awaitsAnswer = open?.[0]!.facts.role === 'user-turn' && !open.some((member) => holds(member, plays));
    const last = open?.at(-1);
    // Only where a turn span is one generation. Where it is the whole turn, the tool is inside it.
    const followsTool =
      last?.facts.continuesTurn !== undefined && last.children.some(({ facts }) => facts.step === 'tool');
    if (open && span.facts.role === 'turn' && (span.facts.continuesTurn || awaitsAnswer || followsTool))
      open.push(span);
    else groups.push([span]);
  }
  return groups;
}

/** With no span for a turn, each transcription that follows a model call begins the next one. */
function groupByTranscription(root: DraftNode): DraftNode[][] {
  const isPart = (node: DraftNode) => transcribes(node) || callsModel(node);
  const leading = new Set(preorder(root).filter(isPart));
  for (const node of leading) if (node.parent) leading.add(node.parent);
  let top = root;
  for (let parts = [root]; parts.length === 1; parts = top.children.filter((child) => leading.has(child)))
    top = parts[0]!;

  const groups: DraftNode[][] = [];
  let isAnswered = true;
  for (const child of top.children.toSorted(byStart)) {
    if (isAnswered && holds(child, transcribes)) {
      groups.push([]);
      isAnswered = false;
    }
    groups.at(-1)?.push(child);
    if (holds(child, callsModel)) isAnswered = true;
  }
  return groups.filter((group) => group.some((member) => holds(member, callsModel))).length > 1 ? groups : [];
}

/** The moments that spans give under one key of their voice facts, earliest first. */
const momentsMs = (nodes: readonly DraftNode[], key: 'speechEndMs' | 'firstAudioMs') =>
  nodes
    .flatMap(({ facts, startMs }) => (facts.voice?.[key] === undefined ? [] : startMs + facts.voice[key]))
    .sort((a, b) => a - b);

/** A moment by which the user must have stopped speaking. A recording is uploaded only once it is complete. */
function latestSpeechEndMs(root: DraftNode, nodes: readonly DraftNode[]): number {
  const firstCallMs = Math.min(...nodes.filter(callsModel).map(({ startMs }) => startMs), root.endMs);
  const heard = nodes.findLast(
    (node) => (transcribes(node) || node.facts.role === 'user-turn') && node.startMs <= firstCallMs,
  );
  if (!heard) return firstCallMs;
  return Math.min(firstCallMs, heard.facts.http ? heard.startMs : heard.endMs);
}

/** When the wait began, and when the answer began to play, from whichever of the three the spans give. */
function timeTurn(root: DraftNode): Partial<SpanFacts> {
  const nodes = preorder(root);
  const playout = nodes.filter(plays).sort(byStart)[0];
  const reported = nodes.map(({ facts }) => facts.voice).find((voice) => voice?.latencyMs !== undefined);
  const audioMs = playout?.startMs ?? momentsMs(nodes, 'firstAudioMs')[0];
  const answeredMs = audioMs ?? nodes.findLast(callsModel)?.startMs ?? Infinity;
  const declared = nodes.find(({ facts }) => facts.waitStart);
  let startMs = declared ? waitStartMsOf(declared) : momentsMs(nodes, 'speechEndMs').findLast((ms) => ms <= answeredMs);
  if (reported && audioMs !== undefined && !declared)
    startMs = playout ? audioMs - reported.latencyMs! : Math.max(startMs ?? -Infinity, audioMs - reported.latencyMs!);
  const playsMs = playout?.startMs ?? (reported && startMs !== undefined ? startMs + reported.latencyMs! : undefined);

  const isSpoken = nodes.some(
    ({ facts }) => facts.voice ?? (facts.step === 'transcription' || facts.step === 'synthesis'),
  );
  const voice: VoiceFacts | undefined = isSpoken ? { evidence: reported?.evidence ?? labelOf(root) } : undefined;
  const exact = startMs !== undefined || !isSpoken;
  startMs ??= isSpoken ? latestSpeechEndMs(root, nodes) : root.startMs;
  const timing = { role: 'turn' as const, step: undefined, voice, waitStart: { atMs: startMs - root.startMs, exact } };
  if (playsMs === undefined) return timing;
  const forwardedEvidence = reported?.evidence ?? labelOf(playout!);
  return { ...timing, forwardedMs: playsMs - root.startMs, forwardedEvidence, cancelled: false };
}

/** The wait for the transcript gets a span of its own, inside the wait for the end of the turn. */
function addTranscription(node: DraftNode): void {
  const { speechEndMs, transcriptMs } = node.facts.voice ?? {};
  if (speechEndMs === undefined || transcriptMs === undefined) return;
  const endMs = Math.min(node.startMs + transcriptMs, node.endMs);
  link(node, standIn(node, { label: 'transcription', step: 'transcription' }, node.startMs + speechEndMs, endMs));
}

function turnOf(members: DraftNode[]): DraftNode {
  detach(members);
  members.forEach(addTranscription);
  const last = members.at(-1)!;
  const root = members.length === 1 ? last : gather(members, { label: 'turn', cancelled: last.facts.cancelled });
  root.facts = { ...root.facts, ...timeTurn(root) };
  // Each is named alike, whether or not the user's part of it was recorded.
  if (members.some(({ facts }) => facts.continuesTurn !== undefined || facts.role === 'user-turn'))
    root.facts.label = 'turn';
  return root;
}

/** The turns below a root, or none where it is not a conversation. What lies between turns is in no request. */
export function conversationTurns(root: DraftNode): DraftNode[] {
  const nodes = preorder(root);
  if (nodes.some(isTurnSpan))
    return groupTurnSpans(preorder(root, (node) => !isTurnSpan(node)).filter(isTurnSpan)).map(turnOf);
  return nodes.find(transcribes) === nodes.findLast(transcribes) ? [] : groupByTranscription(root).map(turnOf);
}
