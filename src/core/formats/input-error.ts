/** Input that cannot be read. The message is for the user: it names each file and the cause, and quotes no content. */
export class InputError extends Error {
  override readonly name = 'InputError';
}
