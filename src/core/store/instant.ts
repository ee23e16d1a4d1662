export const NANOS_PER_SECOND = 1e9;
const BIG_SECOND = 1_000_000_000n;

/** A moment since the epoch in two parts, because epoch nanoseconds do not fit a double. */
export class Instant {
  /** NaN where the moment is not recorded. */
  seconds = NaN;
  nanos = 0;

  get isKnown(): boolean {
    return !Number.isNaN(this.seconds);
  }

  get isZero(): boolean {
    return this.seconds === 0 && this.nanos === 0;
  }

  set(seconds: number, nanos: number): void {
    this.seconds = seconds;
    this.nanos = nanos;
  }

  clear(): void {
    this.set(NaN, 0);
  }

  setNanos(epochNs: bigint | undefined): void {
    if (epochNs === undefined) this.clear();
    else this.set(Number(epochNs / BIG_SECOND), Number(epochNs % BIG_SECOND));
  }
}
