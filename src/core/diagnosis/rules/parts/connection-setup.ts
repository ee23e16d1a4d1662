import type { RequestRecord } from '../../../model/request';
import { message } from '../../../text/message';
import { phrase } from '../../../text/phrase';
import { about, paragraph } from '../../finding';
import { medianOf } from '../../sample';
import { missingInside, type RuleInput, type PartRule } from '../rule';

function handshakeEvidence(fresh: readonly RequestRecord[]) {
  const [dnsMs, connectMs, tlsMs] = (['dnsMs', 'connectMs', 'tlsMs'] as const).map((key) =>
    medianOf(fresh, (request) => request.connection![key]),
  );
  if (dnsMs == null || connectMs == null) return null;
  const [version, ...others] = new Set(fresh.map((request) => request.connection!.httpVersion));
  const phases = tlsMs
    ? phrase('connection.phases', 'They take a median {tlsMs} for TLS, {tcpMs} for TCP and {dnsMs} for DNS.', {
        tlsMs,
        tcpMs: Math.max(0, connectMs - tlsMs),
        dnsMs,
      })
    : phrase('connection.phases', 'They take a median {connectMs} to connect and {dnsMs} for DNS.', {
        connectMs,
        dnsMs,
      });
  const protocol =
    version && others.length === 0 && phrase('connection.version', 'All use HTTP version {version}.', { version });
  return about(fresh, paragraph(phases.id, [phases, protocol || null]));
}

function describeReuse({ sample, cohort }: RuleInput) {
  const isCounted = (row: number) => sample.requests[row]!.connection && (!cohort || cohort.members[row]);
  const known = sample.where(isCounted);
  const fresh = known.filter((request) => !request.connection!.reused);
  const args = { count: fresh.length, total: known.length };
  const sentence = cohort
    ? phrase('connection.new', 'New connections in that cohort: {count} of {total} requests.', args)
    : phrase('connection.new', 'New connections: {count} of {total} requests.', args);
  return {
    title:
      known.length >= 5 && fresh.length > 0.8 * known.length
        ? message('Connections are not reused')
        : message('New connections are costly'),
    evidenceFor: [known.length > 1 && about(fresh, sentence), handshakeEvidence(fresh)],
  };
}

export const connectionSetup: PartRule = (input) => ({
  ...describeReuse(input),
  place: message('connection set-up'),
  missing: missingInside(
    input,
    message('Why connections are not reused'),
    phrase(
      'missing.connection',
      'Traces do not show who closed the last connection. Check the keep-alive timeout at the edge, and any "Connection: close" header.',
    ),
  ),
  experiment: {
    title: message('Cold against warm connections'),
    vary: message('Open the connection ahead of the question, with preconnect or a longer keep-alive.'),
    measurement: { like: input.affected, vary: 'connection' },
  },
  risk: phrase('risk.connection', 'A longer keep-alive holds more sockets open at the edge.'),
});
