import type { Diagnosis, Finding, Hypothesis } from '../../core/diagnosis/types';
import type { DiagnosisView, FindingView } from '../../protocol/replies';
import type { Subject } from '../../protocol/view-state';

/**
 * The lists for the page, and the requests behind each finding, which stay here. A finding's key says what it is
 * about, not where it ranks, so that a selection still means the same once the file has grown.
 */
export function viewOf(diagnosis: Diagnosis, subject: Subject) {
  const requestsByKey = new Map<string, readonly number[]>();
  const keys = new Set<string>();
  const finding =
    (under: string) =>
    (source: Finding): FindingView => {
      const { id, title, template, args, followedBy, snippet, requests } = source;
      let key = `${under}/${id}`;
      while (keys.has(key)) key += '+';
      keys.add(key);
      if (requests) requestsByKey.set(key, requests);
      const link = requests?.length ? { count: requests.length, handle: { subject, key } } : null;
      return {
        id,
        title: title ?? null,
        text: { template, args, followedBy },
        snippet: snippet ?? null,
        requests: link,
      };
    };
  const hypothesis = (source: Hypothesis) => {
    const { question, cause, slices, explainsMs, intervalMs, confidence, strength } = source;
    const about = [question, cause, source.service, source.subject].join('/');
    return {
      ...finding(about)(source),
      question,
      cause,
      subject: source.subject,
      slices,
      explainsMs,
      intervalMs,
      confidence,
      strength,
      evidenceFor: source.evidenceFor.map(finding(`${about}/for`)),
      evidenceAgainst: source.evidenceAgainst.map(finding(`${about}/against`)),
    };
  };
  const view: DiagnosisView = {
    observations: diagnosis.observations.map(finding('observations')),
    hypotheses: diagnosis.hypotheses.map(hypothesis),
    missingEvidence: diagnosis.missingEvidence.map(finding('missing')),
    experiments: diagnosis.experiments.map(finding('experiments')),
    risks: diagnosis.risks.map(finding('risks')),
  };
  return { view, requestsByKey };
}
