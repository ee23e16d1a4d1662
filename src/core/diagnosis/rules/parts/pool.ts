import { message } from '../../../text/message';
import { phrase } from '../../../text/phrase';
import { missingMetrics, POOL_METRICS } from '../../series/missing';
import { HOLD_TRAFFIC, type PartRule } from '../rule';

/** As the instrumentations of generic-pool, pg-pool, JDBC and their like name the wait for a free connection. */
const POOL_WAIT =
  /(pool|semaphore)[\W_]*(acquire|connect|checkout|get|wait)|get[\W_]?connection|(^|[\W_])acquire($|[\W_]*conn)/i;

export const isPoolWait = (label: string): boolean => POOL_WAIT.test(label);

/** The step does no work of its own: it is long when others hold everything in the pool. */
export const poolWait: PartRule = (input) => ({
  title: message('Requests wait for a free connection in a pool'),
  place: input.suspect.mainStep.name,
  missing: missingMetrics(
    input,
    POOL_METRICS,
    message('Who holds the pool'),
    phrase(
      'missing.pool',
      "Spans do not say how large the pool is, or who held its connections. The pool's own counts of used and waiting do.",
    ),
  ),
  experiment: {
    title: message('The same traffic with a larger pool'),
    vary: message('Enlarge the pool, release connections sooner, or give long-running work a pool of its own.'),
    hold: HOLD_TRAFFIC,
  },
  risk: phrase('risk.pool', 'A larger pool moves the queue into the database.'),
});
