import { isLoadTest } from '../../../model/load-test';
import { message } from '../../../text/message';
import { phrase } from '../../../text/phrase';
import { SERVER_TIMING_SNIPPET } from '../../missing/snippets';
import { missingInside, type PartRule } from '../rule';
import { serverUnderTest } from './server-under-test';

const behindClient: PartRule = (input) => ({
  title: message('The wait is on the server or the way to it'),
  place: message('the server and the network'),
  evidenceAgainst: [phrase('server-wait.opaque', 'From the client, network, application and model look the same.')],
  missing: missingInside(
    input,
    message('Inside the server'),
    phrase(
      'missing.server',
      "Open the server's traces together with this file, or send its steps in a Server-Timing header.",
    ),
    SERVER_TIMING_SNIPPET,
  ),
  experiment: {
    title: message('Record both sides at once'),
    vary: message('Repeat these requests with server tracing on, and send traceparent so that the two join.'),
    refutedIf: message("If the server's own time is under half of this wait, look at the network and the proxies."),
  },
  risk: phrase('risk.server-timing', 'Server-Timing shows your internal steps to anyone who can call the endpoint.'),
});

export const serverWait: PartRule = (input) =>
  (isLoadTest(input.sample.requests) ? serverUnderTest : behindClient)(input);
