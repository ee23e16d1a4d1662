import { message } from '../../../text/message';
import { phrase } from '../../../text/phrase';
import { about } from '../../finding';
import { loadRelation } from '../relations';
import { missingInside, type RuleInput, type PartRule } from '../rule';

/** A gateway in front of a model, which can be asked as the model is. */
const MODEL_ROUTE = /\/(chat\/completions|v1\/messages)$/;

/** The affected requests pass more servers than the others do. */
export function extraRelay({ sample, affected }: RuleInput) {
  const fewest = sample.requests.reduce((least, request) => Math.min(least, request.gatewayCount), Infinity);
  const relayed = affected.filter((request) => request.gatewayCount > Math.max(fewest, 1));
  if (relayed.length * 2 <= affected.length) return null;
  const count = relayed[0]!.gatewayCount;
  return about(
    relayed,
    phrase('gateway.relay', 'These pass {count} servers before the application; others pass {fewest}.', {
      count,
      fewest,
    }),
  );
}

export const gatewayQueue: PartRule = (input) => {
  const load = loadRelation(input);
  const relay = extraRelay(input);
  const { service } = input.suspect;
  return {
    title: relay ? message('An extra relay holds the request') : message('Requests wait in the gateway'),
    place: service && service !== 'gateway' ? message('the gateway ({service})', { service }) : message('the gateway'),
    evidenceFor: [relay, load.evidence],
    evidenceAgainst: [!relay && load.caveat],
    missing: missingInside(
      input,
      message('Inside the gateway'),
      phrase(
        'missing.gateway',
        "The gateway's own time may be queueing, authentication, rate limiting or connecting upstream. A span for each would tell which.",
      ),
    ),
    experiment: {
      title: message('Through the gateway against around it'),
      vary: message('Send the same requests straight to the application, at the same rate.'),
      measurement: MODEL_ROUTE.test(input.affected[0]?.labels.route ?? '')
        ? { like: input.affected, vary: 'url', values: '"$DIRECT_URL"' }
        : undefined,
    },
    risk: phrase('risk.gateway', "Loosening a gateway's limits moves the queue to the services behind it."),
  };
};
