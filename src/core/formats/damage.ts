export type DamageKind = 'damaged' | 'cutOff' | 'tooLarge' | 'tooDeep';

/** Thrown inside a reader, and caught where reading can go on. Not an `Error`: a bad file would pay for many stacks. */
export class Damage {
  constructor(readonly kind: DamageKind = 'damaged') {}
}

/** The damage that was caught. Anything else is thrown on. */
export function asDamage(thrown: unknown): Damage {
  if (thrown instanceof Damage) return thrown;
  throw thrown;
}
