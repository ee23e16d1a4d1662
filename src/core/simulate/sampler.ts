import { seededRandom, type Random } from '../stats/random';

/** The distributions that the simulator draws from. */
export class Sampler {
  readonly uniform: Random;

  constructor(seed: number) {
    this.uniform = seededRandom(seed);
  }

  chance(probability: number): boolean {
    return this.uniform() < probability;
  }

  /** Log-normal: `spread` is the standard deviation of the logarithm. */
  around(median: number, spread = 0.2): number {
    const normal = Math.sqrt(-2 * Math.log(1 - this.uniform())) * Math.cos(2 * Math.PI * this.uniform());
    return median * Math.exp(spread * normal);
  }

  exponential(mean: number): number {
    return -mean * Math.log(1 - this.uniform());
  }

  /** One key, by the shares that its values give. They add up to 1. */
  choose(shares: Readonly<Record<string, number>>): string {
    let left = this.uniform();
    const entries = Object.entries(shares);
    return (entries.find(([, share]) => (left -= share) < 0) ?? entries[0]!)[0];
  }

  hex(digits: number): string {
    let text = '';
    while (text.length < digits) text += (2 ** 32 + Math.floor(this.uniform() * 2 ** 32)).toString(16).slice(1);
    return text.slice(0, digits);
  }
}
