/** The probes, as single files that a user can put into a project. The build writes them to `dist/probes/files/`. */

interface Probe {
  readonly stem: string;
  /** By a file's ending, the ending of the built file to copy. The first is the usual one. */
  readonly endings: Readonly<Record<string, string>>;
  /** What it needs beside it. */
  readonly install: string | null;
}

export const PROBES = {
  python: { stem: 'ttft_lens', endings: { py: 'py' }, install: 'pip install opentelemetry-api' },
  node: {
    stem: 'ttft-lens-server',
    endings: { mjs: 'mjs', js: 'mjs', cjs: 'cjs', ts: 'ts', mts: 'ts' },
    install: 'npm install @opentelemetry/api',
  },
  browser: { stem: 'ttft-lens-browser', endings: { js: 'js', mjs: 'js', ts: 'ts', mts: 'ts' }, install: null },
} as const satisfies Record<string, Probe>;

export type ProbeName = keyof typeof PROBES;

export const PROBE_NAMES = Object.keys(PROBES) as ProbeName[];

/** A project with a tsconfig.json gets TypeScript, since its compiler would refuse a file with no types. */
export function usualFileName(name: ProbeName, isTypeScriptProject = false): string {
  const { stem, endings } = PROBES[name];
  return `${stem}.${isTypeScriptProject && 'ts' in endings ? 'ts' : Object.keys(endings)[0]}`;
}

/** The path below `dist/` of the file to copy to this one, or undefined where its ending does not suit the probe. */
export function builtProbeFor(name: ProbeName, target: string): string | undefined {
  const { stem, endings }: Probe = PROBES[name];
  const ending = target.slice(target.lastIndexOf('.') + 1).toLowerCase();
  return Object.hasOwn(endings, ending) ? `probes/files/${stem}.${endings[ending]}` : undefined;
}
