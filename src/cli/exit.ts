/** Exit statuses are a public contract. */
export const EXIT = {
  done: 0,
  /** A budget is broken, or a regression was found and asked to fail. */
  failed: 1,
  /** Bad usage, or nothing readable. */
  unusable: 2,
  undecided: 3,
} as const;

/** A mistake in the command line. The message says how to mend it. */
export class UsageError extends Error {}
