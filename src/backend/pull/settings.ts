/** What people type for a pull, as the command line and the editor both read it. */
import { InputError } from '../../core/formats/input-error';
import { message } from '../../core/text/message';

export const TOKEN_VARIABLE = 'JAEGER_TOKEN';

/** It may have a base path. The address is never quoted, since a wrong one may hold a secret. */
export function parseAddress(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol))
    throw new InputError(message("Give the address of Jaeger's UI, such as http://localhost:16686."));
  if (url.username || url.password)
    throw new InputError(message('Leave the user and password out of the address, and use a token.'));
  return `${url.origin}${url.pathname.replace(/(\/search|\/api(\/traces)?)?\/*$/, '')}`;
}

export function parseTags(pairs: readonly string[]): Record<string, string> {
  const entries = pairs.map((pair) => {
    const [, key, value] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    if (key === undefined) throw new InputError(message('Give each tag as key=value, such as http.route=/answer.'));
    return [key.trim(), value!.trim()] as const;
  });
  return Object.fromEntries(entries);
}
