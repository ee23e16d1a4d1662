import { UserError, type Text } from '../../core/text/message';

/** A request that is turned away, with the status and the reason that its sender gets. */
export class Refusal extends UserError {
  constructor(
    readonly status: number,
    reason: Text,
  ) {
    super(reason);
  }
}
