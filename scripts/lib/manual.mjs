/**
 * The README and the pages that it links to, as one document whose links stay inside it. An installed extension has no
 * address at which relative links could work.
 */
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { ROOT } from './run.mjs';

const FOLDER = join(ROOT, 'dist', 'manual');
const LINK = /(!?)\[([^\]]*)\]\(([^)\s]+)\)/g;
const FENCED_CODE = /(^```[^]*?^```$)/m;
const HEADING = /^#+ (.*)$/gm;

/** As GitHub makes them, since the pages' own links are written for it. */
const slugOf = (heading) =>
  heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N} _-]/gu, '')
    .replaceAll(' ', '-');
const anchorOf = (page, slug) => [posix.basename(page, '.md').toLowerCase(), ...(slug ? [slug] : [])].join('--');
const read = (page) => readFileSync(join(ROOT, page), 'utf8');

const outsideCode = (text, change) =>
  text
    .split(FENCED_CODE)
    .map((part, at) => (at % 2 === 0 ? change(part) : part))
    .join('');

/** `picture` gives the Markdown for a picture's description and path. `brokenLinks` lead to no page or heading. */
export function oneDocument(picture) {
  const pages = [...new Set(['README.md', ...read('README.md').match(/(?<=\]\()docs\/[^)#]+\.md/g)])];
  const anchors = new Set(pages.map((page) => anchorOf(page)));
  const links = [];

  const linkIn = (page) => (link, isPicture, text, target) => {
    if (/^https?:/.test(target)) return link;
    const [file, slug] = target.split('#');
    const path = file ? posix.join(posix.dirname(page), file) : page;
    if (isPicture) return picture(text, path);
    // Source files and folders are not part of the package.
    if (!path.endsWith('.md')) return text;
    links.push({ anchor: anchorOf(path, slug), where: `${page}: ${target}` });
    return `[${text}](#${anchorOf(path, slug)})`;
  };
  const headingIn = (page) => (line, heading) => {
    anchors.add(anchorOf(page, slugOf(heading)));
    return `<a id="${anchorOf(page, slugOf(heading))}"></a>\n\n${line}`;
  };

  const parts = pages.map((page) => {
    const text = outsideCode(read(page), (prose) =>
      prose.replace(LINK, linkIn(page)).replace(HEADING, headingIn(page)),
    );
    return `<a id="${anchorOf(page)}"></a>\n\n${text}`;
  });
  const brokenLinks = links.filter(({ anchor }) => !anchors.has(anchor)).map(({ where }) => where);
  return { text: parts.join('\n'), brokenLinks };
}

export function writeManual() {
  mkdirSync(FOLDER, { recursive: true });
  const besideIt = (description, path) => {
    copyFileSync(join(ROOT, path), join(FOLDER, posix.basename(path)));
    return `![${description}](${posix.basename(path)})`;
  };
  writeFileSync(join(FOLDER, 'manual.md'), oneDocument(besideIt).text);
  // An extension's page in VS Code shows only pictures that are on the web.
  const pointer = () => '> To read this with its picture, run **TTFT Lens: Open the Manual** from the Command Palette.';
  writeFileSync(join(ROOT, 'dist', 'details.md'), oneDocument(pointer).text);
}
