import type { IncomingHttpHeaders } from 'node:http';
import type { Export } from './body';
import type { Refusal } from './refusal';

/** What a protocol's receiver needs of the capture, so that the guards and the file are the same for all of them. */
export interface Intake {
  /** Throws a `Refusal` for a sender that may not send here. */
  admit(headers: IncomingHttpHeaders): void;
  /** Once this returns, the export is in the file and may be acknowledged. */
  keep(exported: Export): void;
  /** Tells the user, and gives what the sender is to be told. */
  refusalFor(error: unknown): Refusal;
}
