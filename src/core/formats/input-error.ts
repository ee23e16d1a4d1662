import { joined, UserError, type Text } from '../text/message';

/** Input that cannot be read. Its text names each file and the cause, and quotes no content. */
export class InputError extends UserError {
  override readonly name = 'InputError';
}

export const aboutFile = (path: string, text: Text): Text => joined([path, text], ': ');
