/** What a failed exchange is called, and whether the next one could go any better. */
import type { Exchange } from '../../core/measure/span';
import { safeQuote } from '../../core/privacy';
import { parseJson, textIn } from '../../core/formats/json/values';
import { message, type Text } from '../../core/text/message';

/** A wrong address, key, model or certificate. A limit or an outage is a result, and is measured. */
const FATAL = /^(3\d\d|40[0-5]|422|ECONNREFUSED|ENOTFOUND|EPROTO|HPE_\w+|ERR_(SSL|TLS)_\w+|\w*(CERT|SIGNATURE)\w*)$/;

export const isFatal = ({ errorType }: Exchange): boolean => FATAL.test(errorType ?? '');

/** For the person at the screen, where there is more to say than the error's type. The server's words never reach the file. */
export function describeFailure(
  address: string,
  { status, errorType = '', reply }: Exchange,
  key?: string,
): Text | undefined {
  if (status === undefined) return message('{address} gave no answer ({cause}).', { address, cause: errorType });
  if (status >= 300 && status < 400) {
    return message('{address} redirects ({status}). Redirects are not followed, so give the final address.', {
      address,
      status,
    });
  }
  if (errorType === 'timeout' || errorType === 'broken_stream')
    return message('{address} began its reply, but did not finish it ({cause}).', { address, cause: errorType });
  const body = parseJson(reply?.errorEvent ?? reply?.whole ?? '');
  const said =
    textIn(body, 'error', 'message') ??
    textIn(body, 'choices', 0, 'error', 'message') ??
    textIn(body, 'error') ??
    textIn(body, 'message') ??
    textIn(body, 'detail');
  if (status === 200)
    return (
      said &&
      message('{address} reported an error inside its reply: {message}', { address, message: safeQuote(said, key) })
    );
  if (said === undefined) return message('{address} answered with status {status}.', { address, status });
  return message('{address} answered with status {status}: {message}', {
    address,
    status,
    message: safeQuote(said, key),
  });
}
