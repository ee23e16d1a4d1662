import { UserError } from '../text/message';

/** Input that cannot be read. Its text names each file and the cause, and quotes no content. */
export class InputError extends UserError {
  override readonly name = 'InputError';
}
