/** The five lists, the same for a set, a selection, one request or a comparison. */
import type { ProbeName } from '../model/probes';
import type { Condition } from '../model/condition';
import type { SliceKey } from '../model/request';
import type { Message, Text } from '../text/message';
import type { Phrase } from '../text/phrase';

export interface Snippet {
  /** As VS Code names it. The editor offers a `shellscript` as a command, and any other as lines to add. */
  readonly language: 'typescript' | 'python' | 'go' | 'java' | 'csharp' | 'http' | 'shellscript';
  readonly code: string;
  /** The probe that the code imports. */
  readonly probe?: ProbeName;
}

export interface Finding extends Phrase {
  /** A few words that head it, where the text is more than a sentence. */
  readonly title?: Text;
  /** `RequestRecord.index` of the requests behind it. Reports give their number and the first few ids. */
  readonly requests?: readonly number[];
  /** Lines to add to the application, or a command to run. Of a trace's text they hold only a model's checked name. */
  readonly snippet?: Snippet;
  /** It would fit almost any set, so screens leave it out. */
  readonly isGeneral?: boolean;
}

export interface Hypothesis extends Finding {
  readonly question: 'tail' | 'typical' | 'change' | 'streaming';
  /** A ledger part, or `input-size`, `cache-miss`, `cold-start`, `load`, `host-contention`,
   * `serial-steps`, `mix-shift`, `decode-stall`. */
  readonly cause: string;
  /** The ledger label and its service, where it is about one. */
  readonly subject: string | null;
  readonly service: string | null;
  readonly slices: readonly SliceKey[];
  /** The cohort that it is confined to; empty for all. */
  readonly where: readonly Condition[];
  readonly explainsMs: number;
  /** 95%, or null where the requests are too few for one. */
  readonly intervalMs: readonly [number, number] | null;
  /** The interval's level in percent, where it is another: a comparison has one for all its intervals. */
  readonly confidence?: number;
  readonly strength: 'strong' | 'moderate' | 'weak';
  readonly evidenceFor: readonly Finding[];
  readonly evidenceAgainst: readonly Finding[];
  /** What its experiment varies. Only a hypothesis that singles something out has it. */
  readonly toTry?: Message;
}

/** A change over time in a step, or in the whole wait. All its times are means. */
export interface Incident extends Pick<Hypothesis, 'subject' | 'service' | 'where'> {
  /** When its first and its last request began. The second is null while it goes on. */
  readonly fromEpochMs: number;
  readonly untilEpochMs: number | null;
  /** Of the step or the service that slowed most. */
  readonly name: Text;
  /** The time there: before, and during it among the requests that `where` names. */
  readonly beforeMs: number;
  readonly duringMs: number;
  readonly waitBeforeMs: number;
  readonly waitDuringMs: number;
  /** Those two are only the recorded part of the wait. */
  readonly isLowerBound: boolean;
  /** What ran or changed with it, the likeliest first. */
  readonly alongside: readonly Finding[];
  /** `RequestRecord.index` of the requests. */
  readonly before: readonly number[];
  readonly during: readonly number[];
  /** A typical request during it, and the store row of the suspect's span there. */
  readonly example: { readonly request: number; readonly row: number | null };
}

/** The mean time in the engine's queue: an estimate from its metrics. */
export interface EngineQueue {
  readonly meanMs: number;
  /** 95%. */
  readonly intervalMs: readonly [number, number];
  readonly assumptions: readonly Finding[];
  /** It is enough of the wait to belong in the summary, and no span shows it. */
  readonly matters: boolean;
}

export interface Diagnosis {
  readonly engineQueue?: EngineQueue;
  /** The largest first. Only a whole set is searched for them. */
  readonly incidents?: readonly Incident[];
  readonly observations: readonly Finding[];
  /** Best first within each question. */
  readonly hypotheses: readonly Hypothesis[];
  readonly missingEvidence: readonly Finding[];
  readonly experiments: readonly Finding[];
  readonly risks: readonly Finding[];
}
