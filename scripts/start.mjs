/** `npm start`: builds, prints the diagnosis of the bundled sample, and opens it in VS Code. */
import { join } from 'node:path';
import { build, fail, ROOT, run, runNode, which } from './lib/run.mjs';

const sample = join('samples', 'rag-api.otlp.jsonl');

build();
if (!runNode('dist/cli.cjs', ['analyze', sample])) fail(`Could not analyze ${sample}.`);

const code = which('code');
if (code) {
  console.log(`\nOpening ${sample} in VS Code…`);
  run(code, ['--new-window', `--extensionDevelopmentPath=${ROOT}`, join(ROOT, sample)]);
} else {
  console.log('\n`code` is not on the PATH. To see the editor, run `npm run package`, install ttft-lens.vsix');
  console.log(`with "Extensions: Install from VSIX…", and open ${sample}.`);
}
