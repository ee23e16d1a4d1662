import type { Change, Target } from '../core/what-if';
import type { PairRef } from './comparison';
import type { Subject, Subset } from './view-state';

export type EvidenceSubject =
  | Subject
  | ({ readonly kind: 'slowest' } & Subset)
  | ({ readonly kind: 'what-if'; readonly changes: readonly Change[]; readonly target?: Target } & Subset)
  | { readonly kind: 'comparison'; readonly pair: PairRef };

export interface EvidenceCalls {
  /** Bounded, and in English. `withRequest` puts a request for an answer before it. */
  evidence(params: { subject: EvidenceSubject; withRequest: boolean }): string;
  /** Whether every file at and below the paths really lies in one of the folders, links followed. Nothing is read. */
  staysInside(params: { paths: string[]; folders: string[] }): boolean;
}
