/** What the command line gives each part of the benchmark. */
export interface Settings {
  readonly seed: number;
  /** Of each row, in the parts that repeat one trial. */
  readonly runs: number | undefined;
  /** Print each run that went wrong. */
  readonly misses: boolean;
}

/** Counts how often something holds, and prints it. */
export class Tally {
  private readonly rows = new Map<string, { yes: number; all: number }>();

  add(isYes: boolean, ...keys: string[]): void {
    for (const key of keys) {
      const { yes, all } = this.rows.get(key) ?? { yes: 0, all: 0 };
      this.rows.set(key, { yes: yes + Number(isYes), all: all + 1 });
    }
  }

  has(key: string): boolean {
    return this.rows.has(key);
  }

  share(key: string): number {
    const { yes, all } = this.rows.get(key)!;
    return yes / all;
  }

  print(title: string): void {
    console.log(`\n${title}`);
    for (const [key, { yes, all }] of [...this.rows].sort(([a], [b]) => a.localeCompare(b, 'en', { numeric: true }))) {
      console.log(`  ${key.padEnd(34)} ${((100 * yes) / all).toFixed(1).padStart(5)}%  ${yes}/${all}`);
    }
  }
}

export function requireThat(isMet: boolean, target: string): void {
  console.log(`${isMet ? 'met' : 'MISSED'}: ${target}`);
  if (!isMet) process.exitCode = 1;
}
