/** The hypothesis that the traffic changed, and not the service. */
import type { RankedHypothesis } from '../diagnosis/assemble';
import { about } from '../diagnosis/finding';
import { hypothesisOf } from '../diagnosis/hypothesis';
import { pValueOf } from '../stats/distributions';
import { mean, sum, weightedMean } from '../stats/moments';
import { english, joined, message, type Text } from '../text/message';
import { signedMs } from '../text/numbers';
import { phrase } from '../text/phrase';
import { INPUT_SIZE, nameOf } from './grouping';
import { intervalOf } from './shifts';
import type { Study } from './study';
import { bySide, CONFIDENCE, SIDE_KEYS } from './types';
import { promptOrQuestions } from './wording';

/** The value of one grouping key whose change in share does most to the mean. */
function largestMove({ pair, grouping, matching, firstToken }: Study) {
  const values = new Map<string, { name: Text; rows: Record<'before' | 'after', number[]> }>();
  for (const group of grouping.groups) {
    for (const [at, name] of group.names.entries()) {
      const { key } = group.where[at] ?? { key: INPUT_SIZE };
      const id = `${key} ${english(name)}`;
      const entry = values.get(id) ?? {
        name: key === 'route' || key === INPUT_SIZE ? name : joined([key, name], ' = '),
        rows: bySide((): number[] => []),
      };
      values.set(id, entry);
      for (const side of SIDE_KEYS) for (const row of group.rows[side]) entry.rows[side].push(row);
    }
  }
  const overallMs = weightedMean(pair.waitMs, pair.weights);
  const totals = bySide((side) => sum(pair.half(pair.weights, side)));
  const moves = Array.from(values.values(), ({ name, rows }) => {
    const shares = bySide((side) => sum(rows[side].map((row) => pair.weights[row]!)) / totals[side]);
    const ms = matching.meanAt([...rows.before, ...rows.after], pair.waitMs);
    // Of a slow group that grew and a quick one that shrank, name the slow one.
    const influence = (shares.after - shares.before) * Math.max(0, ms - overallMs) * Math.sign(firstToken.mix.ms);
    return { name, rows, shares, ms, influence };
  });
  return (
    moves.sort((a, b) => b.influence - a.influence)[0] ?? {
      name: nameOf(grouping.groups[0]!),
      rows: pair.rows,
      shares: bySide(() => 1),
      ms: overallMs,
    }
  );
}

function statementOf(study: Study) {
  const { pair, grouping } = study;
  if (grouping.keys.includes(INPUT_SIZE)) {
    const tokens = bySide((side) => mean(pair.sides[side].flatMap(({ inputTokens }) => inputTokens ?? [])));
    const sentence = phrase('mix-shift.input', 'The mean prompt went from {before} to {after} tokens.', {
      before: Math.round(tokens.before),
      after: Math.round(tokens.after),
    });
    const title =
      tokens.after > tokens.before ? message('More of the prompts are long') : message('Fewer of the prompts are long');
    return { title, finding: about(pair.sides.after, sentence) };
  }
  const { name, rows, shares, ms } = largestMove(study);
  const others = new Set([...rows.before, ...rows.after]);
  const sentence = phrase(
    'mix-shift',
    '{group} went from {beforeShare} to {afterShare} of the requests. Those take {ms}, the others {othersMs}.',
    {
      group: name,
      beforeShare: shares.before,
      afterShare: shares.after,
      ms,
      othersMs: study.matching.meanAt(
        pair.rowsWhere((row) => !others.has(row)),
        pair.waitMs,
      ),
    },
  );
  const title =
    shares.after > shares.before
      ? message('More of the traffic is {group}', { group: name })
      : message('Less of the traffic is {group}', { group: name });
  return { title, finding: about(pair.at([...others].sort((a, b) => a - b)), sentence) };
}

/** The verdict's own rate of false alarms. */
const MAX_P_VALUE = 0.01;

export function mixHypothesis(study: Study): RankedHypothesis | null {
  const { mix, likeForLike, totalMs, leastMs, verdict } = study.firstToken;
  const isPartOfIt = Math.abs(mix.ms) > leastMs && mix.ms * totalMs > 0 && pValueOf(mix) < MAX_P_VALUE;
  if (verdict !== 'mix-shift' && !isPartOfIt) return null;
  const { title, finding } = statementOf(study);
  const [low, high] = intervalOf({ ...mix, ms: Math.abs(mix.ms) });
  const alike = phrase('mix-shift.alike', 'Like requests differ by {change}.', { change: signedMs(likeForLike.ms) });
  return {
    hypothesis: hypothesisOf(finding, {
      title,
      question: 'change',
      cause: 'mix-shift',
      explainsMs: Math.abs(mix.ms),
      intervalMs: [low, high],
      confidence: CONFIDENCE,
      strength: verdict === 'mix-shift' && pValueOf(mix) < MAX_P_VALUE ? 'strong' : 'moderate',
      evidenceFor: [verdict === 'mix-shift' && alike],
      evidenceAgainst: [study.grouping.keys.includes(INPUT_SIZE) && promptOrQuestions()],
    }),
    experiment: {
      title: message('The earlier traffic, replayed'),
      vary: message('Send the earlier questions, in their earlier proportions, to the service as it is now.'),
      refutedIf: message('Refuted if the wait does not return to what it was.'),
    },
    risk: phrase(
      'risk.mix-shift',
      'One budget for all traffic will move with the mix. Give each kind of request its own.',
    ),
    missingEvidence: [],
    spreadMs: likeForLike.standardError * Math.sqrt(study.matching.size / 2),
  };
}
