/** Imports run one way. `npm run lint` refuses a circle, and an import from a later layer. Types count too. */

/** The parts of `src/core`, lowest first. Each may import only those before it. */
const CORE = [
  'lists',
  'model',
  'text',
  'stats',
  'store',
  'formats',
  'config',
  'privacy',
  'labels',
  'series',
  'producers',
  'requests',
  'filter',
  'simulate',
  'measure',
  'budgets',
  'diagnosis',
  'compare',
  'what-if',
  'views',
  'report',
];

/** What each folder outside the core must not reach. ESLint keeps `vscode` and Node's modules where they belong. */
const OUT_OF_REACH = {
  'src/core': ['src/protocol', 'src/backend', 'src/cli', 'src/extension', 'src/probes', 'webview'],
  'src/probes': ['src/core', 'src/protocol', 'src/backend', 'src/cli', 'src/extension', 'webview'],
  'src/protocol': ['src/backend', 'src/cli', 'src/extension', 'webview'],
  'src/backend': ['src/cli', 'src/extension', 'webview'],
  'src/cli': ['src/extension', 'webview'],
  'src/extension': ['src/cli', 'webview'],
  webview: ['src/backend', 'src/cli', 'src/extension'],
};

const anyOf = (paths) => `^(${paths.join('|')})(/|\\.ts$)`;
const inCore = (parts) => anyOf(parts.map((part) => `src/core/${part}`));
const refuse = (name, from, to) => ({ name, severity: 'error', from, to });

module.exports = {
  forbidden: [
    refuse('no-circle', {}, { circular: true }),
    ...CORE.map((part, at) =>
      refuse(
        `${part}-imports-only-lower-layers`,
        { path: inCore([part]) },
        { path: '^src/core/', pathNot: inCore(CORE.slice(0, at + 1)) },
      ),
    ),
    ...Object.entries(OUT_OF_REACH).map(([folder, paths]) =>
      refuse('imports-point-toward-core', { path: anyOf([folder]) }, { path: anyOf(paths) }),
    ),
  ],
  options: { tsPreCompilationDeps: true, includeOnly: '^(src|webview)/' },
};
