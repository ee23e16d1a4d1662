import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './run.mjs';

/** The folder of each package that has code in a bundle. */
function bundledPackages(metafiles) {
  const inputs = metafiles
    .flatMap(({ outputs }) => Object.values(outputs))
    .flatMap((output) => Object.entries(output.inputs));
  const folders = inputs.flatMap(
    ([path, { bytesInOutput }]) => (bytesInOutput > 0 && /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0]) || [],
  );
  return [...new Set(folders)].sort();
}

function noticeOf(folder) {
  const read = (name) => readFileSync(join(ROOT, folder, name), 'utf8').trim();
  const { name, version, license, author } = JSON.parse(read('package.json'));
  const texts = readdirSync(join(ROOT, folder))
    .filter((file) => /^(licen[cs]e|copying|notice)/i.test(file))
    .map(read);
  const credit = author ? `By ${author.name ?? author}.` : '';
  return [`${name} ${version} (${license})`, ...(texts.length > 0 ? texts : [credit])].join('\n\n');
}

/** Writes the licences of the libraries that the bundles contain, to ship beside them. */
export function writeLicenses(metafiles) {
  const notices = bundledPackages(metafiles).map(noticeOf);
  writeFileSync(join(ROOT, 'dist', 'third-party-licenses.txt'), `${notices.join(`\n\n${'-'.repeat(80)}\n\n`)}\n`);
}
