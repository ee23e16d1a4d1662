/** Builds everything into dist/. With --watch it rebuilds on change and writes source maps. */
import { rmSync } from 'node:fs';
import * as esbuild from 'esbuild';
import { writeLicenses } from './scripts/lib/licenses.mjs';
import { writeManual } from './scripts/lib/manual.mjs';
import { writeProbeFiles } from './scripts/lib/probe-files.mjs';
import { runNode } from './scripts/lib/run.mjs';

const watch = process.argv.includes('--watch');
const debug = watch || process.argv.includes('--debug');

const shared = {
  absWorkingDir: import.meta.dirname,
  bundle: true,
  sourcemap: debug,
  metafile: true,
  logLevel: 'warning',
};
const node = { ...shared, platform: 'node', format: 'cjs', target: 'node20' };
const probe = { ...shared, format: 'esm', target: 'es2022', external: ['@opentelemetry/api'] };

// The MCP SDK is as large as the rest of the command line. In a file of its own, it slows no other command's start.
const MCP_SDK = {
  file: 'mcp-sdk.cjs',
  modules: ['@modelcontextprotocol/server', '@modelcontextprotocol/server/stdio'],
};
const withoutMcpSdk = {
  alias: Object.fromEntries(MCP_SDK.modules.map((name) => [name, `./${MCP_SDK.file}`])),
  external: [`./${MCP_SDK.file}`],
};

const bundles = [
  { ...probe, entryPoints: ['src/probes/browser/index.ts'], outfile: 'dist/probes/browser.js', minify: !debug },
  { ...probe, entryPoints: ['src/probes/server/index.ts'], outfile: 'dist/probes/server.js' },
  { ...probe, entryPoints: ['src/probes/server/index.ts'], outfile: 'dist/probes/server.cjs', format: 'cjs' },
  {
    ...node,
    stdin: {
      contents: MCP_SDK.modules.map((name) => `export * from '${name}';`).join(''),
      resolveDir: import.meta.dirname,
    },
    outfile: `dist/${MCP_SDK.file}`,
    minify: !debug,
  },
  {
    ...node,
    ...withoutMcpSdk,
    entryPoints: ['src/cli/main.ts'],
    outfile: 'dist/cli.cjs',
    banner: { js: '#!/usr/bin/env node' },
  },
  { ...node, entryPoints: ['src/extension/main.ts'], outfile: 'dist/extension.cjs', external: ['vscode'] },
  { ...node, entryPoints: ['src/backend/main.ts'], outfile: 'dist/backend.cjs' },
  {
    ...shared,
    entryPoints: ['webview/main.tsx'],
    outdir: 'dist/webview',
    format: 'iife',
    target: 'es2022',
    minify: !debug,
    loader: { '.ttf': 'file' },
    assetNames: '[name]',
  },
];

writeProbeFiles();
writeManual();
if (watch) {
  for (const bundle of bundles) await (await esbuild.context({ ...bundle, logLevel: 'info' })).watch();
} else {
  rmSync(new URL('dist/webview', import.meta.url), { recursive: true, force: true });
  const results = await Promise.allSettled(bundles.map((bundle) => esbuild.build(bundle)));
  // esbuild has printed the errors.
  if (results.some((result) => result.status === 'rejected')) process.exitCode = 1;
  else writeLicenses(results.map(({ value }) => value.metafile));
  // The probes' type declarations. `npm run typecheck` does the checking.
  if (!runNode('node_modules/typescript/bin/tsc', ['-p', 'src/probes', '--noCheck'])) process.exitCode = 1;
}
