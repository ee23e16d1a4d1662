/** The five lists. */
import type { Snippet } from '../../core/diagnosis/types';
import type { Hypothesis } from '../../core/diagnosis/types';
import type { Text } from '../../core/text/message';
import type { FindingHandle } from '../view-state';

export interface FindingView {
  readonly id: string;
  readonly title: Text | null;
  readonly text: Text;
  readonly snippet: Snippet | null;
  readonly requests: { readonly count: number; readonly handle: FindingHandle } | null;
}

export interface HypothesisView
  extends
    FindingView,
    Pick<
      Hypothesis,
      'question' | 'cause' | 'subject' | 'slices' | 'explainsMs' | 'intervalMs' | 'confidence' | 'strength'
    > {
  readonly evidenceFor: readonly FindingView[];
  readonly evidenceAgainst: readonly FindingView[];
}

export interface DiagnosisView {
  readonly observations: readonly FindingView[];
  readonly hypotheses: readonly HypothesisView[];
  readonly missingEvidence: readonly FindingView[];
  readonly experiments: readonly FindingView[];
  readonly risks: readonly FindingView[];
}
