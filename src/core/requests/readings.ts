/**
 * A guess is not a measurement. Where the data does not confirm which call's text ended the wait, each call that may
 * have is a reading of the request, with a ledger of its own. A reading that conflicts with what was seen nearer the
 * user is dropped, and the request's figures cover all that remain.
 */
import type { Config } from '../config/schema';
import type { Milestone, OpenQuestion } from '../model/request';
import { chooseAnswer, type Choice } from './answering-call';
import { JITTER_MS } from './ledger/wait';
import { rebuild, type Rebuilt } from './rebuild';
import { spoke, toolLoopOf } from './tool-loop';
import { firstFact, type Call } from './tree/calls';
import { byStart, lengthOf, marksContent, marksForwarding, preorder, SLACK_MS, type Node } from './tree/node';
import type { PlacedTree } from './tree/placed-tree';

/** The ways in which a request may have reached one milestone. */
export interface Readings {
  /** The one that ends first. Its ledger is the request's, since it is the only one that cannot claim too much. */
  readonly earliest: Rebuilt;
  readonly others: readonly Rebuilt[];
  /** Some call that may have answered was not read, or its span is lost. The figures of the call are then unknown. */
  readonly isPartial: boolean;
  /** What would tell them apart. */
  readonly question: Extract<OpenQuestion, 'spoke-before-tool' | 'which-call'> | null;
}

export interface RequestReadings extends Readonly<Record<Milestone, Readings>> {
  readonly loop: readonly Call[];
}

/** Each reading costs a ledger, so of a long loop's calls only the first and the last few are read. */
const MOST_READINGS = 16;

/** With no model call in sight, a request still has a first content if a server or the client marks one. */
function markedAnchor(nodes: readonly Node[]): Node | undefined {
  const server = nodes.findLast(marksForwarding);
  if (server) return server;
  const turn = nodes.find(
    (node) =>
      node.facts.isTurn ||
      node.twin?.facts.isTurn ||
      (node.facts.inBrowser && node.facts.http?.toModel) ||
      marksContent(node),
  );
  if (!turn || turn.facts.http) return turn;
  const fetches = preorder(turn, (node) => !node.facts.http).filter((node) => node.facts.http && !node.remote);
  return fetches.sort((a, b) => lengthOf(b) - lengthOf(a))[0] ?? turn;
}

const only = (earliest: Rebuilt): Readings => ({ earliest, others: [], isPartial: false, question: null });

function readingsOf(all: readonly Rebuilt[], question: Readings['question'], isCut = false): Readings {
  const earliest = all.reduce((a, b) => (b.wait.minMs < a.wait.minMs ? b : a));
  const isPartial = isCut || all.some(({ answer }) => answer!.call.node.missing);
  if (all.length === 1 && !isPartial) return only(earliest);
  return { earliest, others: all.filter((one) => one !== earliest), isPartial, question };
}

/** The content was seen nearer the user before this call can have had any. */
const isTooLate = ({ wait }: Rebuilt) => wait.outerOverrunMs > JITTER_MS;

/** For content that was seen before the chosen call was even sent: the last call that was in time for it. */
function chooseAgain({ eligible }: Choice, late: Rebuilt, read: (call: Call) => Rebuilt): Rebuilt {
  const { call } = late.answer!;
  if (late.wait.outerOverrunMs <= (late.wait.at('modelCall')?.minMs ?? 0)) return late;
  const earlier = eligible.filter(
    (other) => other.sentMs < call.sentMs && !other.failed && firstFact(other.spans, 'hasText') !== false,
  );
  return (
    earlier
      .slice(-MOST_READINGS)
      .map(read)
      .findLast((reading) => !isTooLate(reading)) ?? late
  );
}

function readCalls(tree: PlacedTree, choice: Choice): RequestReadings {
  const { rule, rivals, eligible } = choice;
  const read = (call: Call, followsContent = false) =>
    rebuild(tree, { answer: { call, rule }, anchor: call.node, followsContent });
  const loop = toolLoopOf(tree, choice.call);
  const final = loop.at(-1)!;
  // Where a setting names one step of the loop, that is the user's word that it spoke.
  const speaks = (call: Call) =>
    (rule === 'setting' && call === choice.call) ||
    call === final ||
    (loop.includes(call) ? spoke(call, final) : undefined);
  const steps = loop.filter((call) => (eligible.includes(call) || call === final) && speaks(call) !== false);
  const candidates = [...new Set([...rivals, ...steps])].sort((a, b) => a.sentMs - b.sentMs || byStart(a.node, b.node));
  const isCut = candidates.length > MOST_READINGS;
  if (isCut) candidates.splice(MOST_READINGS / 2, candidates.length - MOST_READINGS);

  const all = candidates.map((call) => read(call));
  const inTime = all.filter((reading) => !isTooLate(reading));
  // Where nothing left until a later call had its content too, it is that call's content which left.
  const possible = inTime.filter((reading, at) =>
    inTime
      .slice(at + 1)
      .every(
        (later) =>
          later.wait.minMs > reading.wait.minMs + SLACK_MS ||
          later.answer!.call.sentMs < reading.answer!.call.node.endMs - SLACK_MS,
      ),
  );
  const spokeAt = possible.findIndex((reading) => speaks(reading.answer!.call));
  const isOpen = (reading: Rebuilt, at: number) =>
    spokeAt < 0 || at <= spokeAt || rivals.includes(reading.answer!.call);
  const first = possible.length === 0 ? [chooseAgain(choice, all[0]!, read)] : possible.filter(isOpen);

  const isAnswer = ({ answer }: Rebuilt) => answer!.call === final || rivals.includes(answer!.call);
  if (first.every(isAnswer)) {
    const readings = readingsOf(first, 'which-call', isCut);
    return { 'first-content': readings, 'final-answer': readings, loop };
  }
  const answers = first.filter(isAnswer);
  if (!answers.some(({ answer }) => answer!.call === final)) answers.push(read(final, true));
  return {
    'first-content': readingsOf(first, 'spoke-before-tool', isCut),
    'final-answer': readingsOf(answers, 'which-call'),
    loop,
  };
}

export function readRequest(tree: PlacedTree, config: Config): RequestReadings {
  const choice = chooseAnswer(tree, config);
  if (choice && tree.ownCalls.length > 1) return readCalls(tree, choice);
  const anchor = choice?.call.node ?? markedAnchor(tree.nodes);
  const readings = only(rebuild(tree, { answer: choice, anchor, followsContent: false }));
  return { 'first-content': readings, 'final-answer': readings, loop: tree.ownCalls };
}
