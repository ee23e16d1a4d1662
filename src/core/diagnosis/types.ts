/** The five lists, the same for a set, a selection, one request or a comparison. */
import type { Condition } from '../model/condition';
import type { SliceKey } from '../model/request';
import type { Text } from '../text/message';
import type { Phrase } from '../text/phrase';

export interface Finding extends Phrase {
  /** A few words that head it, where the text is more than a sentence. */
  readonly title?: Text;
  /** `RequestRecord.index` of the requests behind it. Reports give their number and the first few ids. */
  readonly requests?: readonly number[];
  /** Lines to add to the application, or a command to run. Of a trace's text they hold only a model's checked name. */
  readonly snippet?: { readonly language: string; readonly code: string };
}

export interface Hypothesis extends Finding {
  readonly question: 'tail' | 'typical' | 'change' | 'streaming';
  /** A ledger part, or `input-size`, `cache-miss`, `cold-start`, `load`, `serial-steps`, `mix-shift`, `decode-stall`. */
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
}

export interface Diagnosis {
  readonly observations: readonly Finding[];
  /** Best first within each question. */
  readonly hypotheses: readonly Hypothesis[];
  readonly missingEvidence: readonly Finding[];
  readonly experiments: readonly Finding[];
  readonly risks: readonly Finding[];
}
