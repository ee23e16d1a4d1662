import { message } from '../../../text/message';
import { phrase } from '../../../text/phrase';
import { about } from '../../finding';
import { BROWSER_SNIPPET } from '../../missing/snippets';
import { missingInside, type PartRule } from '../rule';

const corsPreflight: PartRule = (input) => ({
  title: message('A CORS preflight precedes the request'),
  place: message('the CORS preflight and other pre-flight'),
  missing: missingInside(
    input,
    message('Why the preflight is not cached'),
    phrase(
      'missing.cors',
      'The OPTIONS reply is not analysed. Check its Access-Control-Max-Age, and whether the URL changes between requests.',
    ),
  ),
  experiment: {
    title: message('Same origin against cross-origin'),
    vary: message(
      "Serve the API from the page's origin, or let the browser cache the preflight with Access-Control-Max-Age.",
    ),
  },
  risk: phrase('risk.cors', 'A cached preflight delays any change to your CORS policy until it expires.'),
});

const browserQueue: PartRule = (input) => {
  const onHttp1 = input.affected.filter((request) => /(^|\/)1\.[01]/.test(request.connection?.httpVersion ?? ''));
  return {
    title: message('The browser queues the request'),
    place: message("the browser's queue and other pre-flight"),
    evidenceFor: [
      onHttp1.length * 2 > input.affected.length &&
        about(
          onHttp1,
          phrase('browser-queue.http1', 'These use HTTP/1, where a browser opens about six connections to a host.'),
        ),
    ],
    missing: missingInside(
      input,
      message('What the request waited behind'),
      phrase(
        'missing.browser-queue',
        'The browser does not say why it held the request. A HAR of the whole page shows what else was loading.',
      ),
    ),
    experiment: {
      title: message('The request alone against a busy page'),
      vary: message('Send it with no other request open to that host, or over HTTP/2.'),
    },
    risk: phrase('risk.browser-queue', 'Putting this request first delays whatever else the page loads.'),
  };
};

const pageWork: PartRule = (input) => ({
  title: message('The page is slow to send the request'),
  place: message('the page before the request is sent'),
  missing: missingInside(
    input,
    message('What the page does before fetch'),
    phrase(
      'missing.preflight',
      'No span says what runs between the key press and fetch. Record a performance profile, or add spans under the turn.',
    ),
    BROWSER_SNIPPET,
  ),
  experiment: {
    title: message('Fetch first, the rest afterwards'),
    vary: message(
      'Call fetch straight from the key handler, and move token refresh, analytics and re-rendering after it.',
    ),
  },
  risk: phrase('risk.preflight', 'Sending earlier may send requests that validation or a debounce would have stopped.'),
});

export const clientPreflight: PartRule = (input) => {
  const { step } = input.suspect.mainStep;
  if (step === 'cors-preflight') return corsPreflight(input);
  return step === 'browser-queue' ? browserQueue(input) : pageWork(input);
};
