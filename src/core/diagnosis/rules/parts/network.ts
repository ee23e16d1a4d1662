import { message } from '../../../text/message';
import { phrase } from '../../../text/phrase';
import { missingInside, type PartRule } from '../rule';

export const network: PartRule = (input) => ({
  title: message('Time is lost between machines'),
  place: message('transit between machines'),
  evidenceAgainst: [
    phrase(
      'network.remainder',
      "This is what remains after the callee's own time, so an untraced proxy would count here too.",
    ),
  ],
  missing: missingInside(
    input,
    message('The way up or the way back'),
    phrase(
      'missing.network',
      'Two clocks cannot tell the way up from the way back. Trace the proxies in between, or have them send Server-Timing.',
    ),
  ),
  experiment: {
    title: message('Near against far'),
    vary: message('Send the same requests from beside the server, and time an empty request from where the users are.'),
    refutedIf: message('Refuted if the empty request is fast from there: then something on the path holds the stream.'),
  },
  risk: phrase('risk.network', 'Serving from more regions costs money and moves data across borders.'),
});
