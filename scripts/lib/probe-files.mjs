/** Each probe as one readable file, which `ttft-lens probe` and the editor copy into a user's project. */
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { ROOT } from './run.mjs';

const FOLDER = join(ROOT, 'dist', 'probes', 'files');
const API = '@opentelemetry/api';
const IMPORT = /^import (type )?\{([^}]*)\} from '([^']*)';\n/gm;

const PROBES = {
  server: {
    formats: { mjs: 'esm', cjs: 'cjs' },
    usage: [
      `TTFT Lens's probe for Node servers. It needs ${API}. MIT licence.`,
      '',
      "  const turn = startTurn(); // at the top of the request's handler",
      '  turn.watchResponse(res); // or, with web streams: return turn.watchResponse(response)',
      '  const stream = await turn.callModel(() => client.chat.completions.create({ model, messages, stream: true }));',
    ],
  },
  browser: {
    formats: { js: 'esm' },
    usage: [
      "TTFT Lens's probe for web pages. It needs nothing else. MIT licence.",
      '',
      "  const ttftFetch = createTtftFetch({ endpoint: 'http://localhost:4318/v1/traces' }); // once",
      "  const response = await ttftFetch('/api/chat', { method: 'POST', body }); // in place of fetch",
    ],
  },
};

/** The sources one after another, with their types and comments. They import only each other and the API. */
function asOneModule(paths) {
  const fromApi = new Set();
  const withoutImports = (path) =>
    readFileSync(join(ROOT, path), 'utf8').replace(IMPORT, (_, type = '', names, from) => {
      if (from === API) for (const name of names.split(',')) fromApi.add(type + name.trim());
      return '';
    });
  const sources = paths.filter((path) => !path.endsWith('/index.ts')).map(withoutImports);
  return [...(fromApi.size > 0 ? [`import { ${[...fromApi].join(', ')} } from '${API}';\n`] : []), ...sources].join(
    '\n',
  );
}

export function writeProbeFiles() {
  mkdirSync(FOLDER, { recursive: true });
  copyFileSync(join(ROOT, 'src', 'probes', 'python', 'ttft_lens.py'), join(FOLDER, 'ttft_lens.py'));
  for (const [name, { formats, usage }] of Object.entries(PROBES)) {
    // The project's own lint and compiler options are not the ones that it was written for.
    const header = [...usage.map((line) => `// ${line}`.trimEnd()), '/* eslint-disable */', '// @ts-nocheck', ''];
    const write = (ending, code) =>
      writeFileSync(join(FOLDER, `ttft-lens-${name}.${ending}`), [...header, code].join('\n'));
    for (const [ending, format] of Object.entries(formats)) {
      const { outputFiles, metafile } = buildSync({
        absWorkingDir: ROOT,
        entryPoints: [`src/probes/${name}/index.ts`],
        external: [API],
        bundle: true,
        write: false,
        metafile: true,
        target: 'es2022',
        format,
      });
      write(ending, outputFiles[0].text);
      // In the bundle's order, which puts each file after those that it needs.
      if (format === 'esm') write('ts', asOneModule(Object.keys(Object.values(metafile.outputs)[0].inputs)));
    }
  }
}
