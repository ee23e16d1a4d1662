/** Some of a set's requests, at its other milestone. */
import type { Milestone, RequestRecord, Requests } from '../model/request';
import type { TraceSet } from '../requests/trace-set';

/** The same list where none differs, so that what is remembered of it is shared. */
export function atMilestone(set: TraceSet, requests: Requests, milestone: Milestone): Requests {
  const there = set.at(milestone).requests;
  const isSame = requests.every((request) => there[request.index] === request);
  return isSame ? requests : requests.map(({ index }) => there[index]!);
}

/** Those whose final answer comes, or may come, after their first content. */
export function withLaterAnswer(set: TraceSet, requests: Requests = set.requests): RequestRecord[] {
  const [first, final] = [set.at('first-content').requests, set.at('final-answer').requests];
  return requests.filter(({ index }) => first[index] !== final[index]);
}
