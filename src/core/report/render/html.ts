/** A report as one HTML file. It has no script and asks for nothing, and its policy forbids both. */
import type { Language } from '../../text/message';
import type { Block, Document, Item, Table } from '../document';
import { barsMarkup, plotMarkup, waterfallMarkup } from './html-charts';
import { sweepMarkup } from './html-sweep';
import { markup, type Markup } from './markup';

const STYLE = markup`
:root { color-scheme: light dark; --T1: #93a1b5; --T2: #e69f00; --T3: #56b4e9; --T4: #d387b1; --T5: #2bbf92; --T6: #ecdc55;
  --span: #8888; --line: #8884; --muted: color-mix(in srgb, CanvasText 68%, Canvas) }
body { font: 14px/1.5 system-ui, sans-serif; max-width: 1000px; margin: 2em auto; padding: 0 1.5em; overflow-wrap: anywhere }
h1 { font-size: 1.6em; font-weight: 500; margin: 0 }
h2 { font-size: .85em; text-transform: uppercase; letter-spacing: .05em; color: var(--muted); margin: 2.2em 0 .6em }
h3 { font-size: 1em; margin: 1.2em 0 .3em }
.note, small, th, figcaption, .legend { color: var(--muted); font-weight: normal }
p { margin: .3em 0 } li { margin: .5em 0 } li li { margin: 0 } pre { background: #8882; padding: .6em; overflow-x: auto }
table { border-collapse: collapse; margin: 1em 0 }
th, td { text-align: left; padding: .25em 1.2em .25em 0; border-bottom: 1px solid var(--line); overflow-wrap: normal }
.r { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums }
.bars { display: grid; grid-template-columns: max-content 1fr; gap: 4px 12px; align-items: center; margin-top: 1.2em }
.bar { display: flex; height: 24px; overflow: hidden }
.bar span { flex: none; color: #111; font-size: 12px; line-height: 24px; text-indent: 5px; white-space: nowrap; overflow: hidden }
.bar span + span { box-shadow: inset 1px 0 #0005 } .bar b { font-weight: normal }
.unresolved { background: repeating-linear-gradient(45deg, var(--T4) 0 2px, transparent 2px 7px) }
.legend { font-size: 12px } .legend span { margin-right: 1.2em; display: inline-block }
.legend i { display: inline-block; width: 10px; height: 10px; margin-right: 5px }
.waterfall { display: grid; grid-template-columns: 34% max-content 1fr; gap: 2px 10px; align-items: center; font-size: 13px }
.name { white-space: nowrap; overflow: hidden; text-overflow: ellipsis }
.lane { position: relative; height: 18px } .lane b { position: absolute; font: 11px system-ui; transform: translateX(-50%); white-space: nowrap }
.lane span { position: absolute; top: 4px; height: 10px; min-width: 2px; border-radius: 2px }
figure { display: inline-block; vertical-align: top; width: min(100%, 470px); margin: 1em 1em 0 0 } .wide { width: min(100%, 720px) }
svg text { fill: var(--muted); font-size: 11px } svg path { fill: none } .grid { stroke: var(--line) }
.dots { stroke-width: 4; stroke-linecap: round; opacity: .75 } .line { stroke-width: 2 }
`;

function tableMarkup({ head, align, rows }: Table): Markup {
  const headings = head.map((text, column) => markup`<th class="${align[column]}">${text}</th>`);
  const lines = rows.map(
    (row) => markup`<tr>${row.map((text, column) => markup`<td class="${align[column]}">${text}</td>`)}</tr>`,
  );
  return markup`<table><tr>${headings}</tr>${lines}</table>`;
}

function itemMarkup({ title, aside, text, details = [], snippet }: Item): Markup {
  const heading = (title ?? aside) && markup`<b>${title}</b> <small>${aside}</small><br>`;
  const more = details.length > 0 && markup`<ul>${details.map((detail) => markup`<li>${detail}</li>`)}</ul>`;
  return markup`<li>${heading}${text}${more}${snippet && markup`<pre>${snippet.code}</pre>`}</li>`;
}

function blockMarkup(block: Block): Markup {
  switch (block.type) {
    case 'title':
      return markup`<h1>${block.text}</h1>`;
    case 'heading':
      return markup`<h2>${block.text}</h2>`;
    case 'subheading':
      return markup`<h3>${block.text}</h3>`;
    case 'paragraph':
      return markup`<p>${block.text}</p>`;
    case 'note':
      return markup`<p class="note">${block.text}</p>`;
    case 'list':
      return block.numbered
        ? markup`<ol>${block.items.map(itemMarkup)}</ol>`
        : markup`<ul>${block.items.map(itemMarkup)}</ul>`;
    case 'table':
      return tableMarkup(block);
    case 'bars':
      return barsMarkup(block.rows);
    case 'waterfall':
      return waterfallMarkup(block);
    case 'plot':
      return plotMarkup(block);
    case 'sweep':
      return sweepMarkup(block.sweep);
  }
}

export function renderHtml(document: Document, words: Language): string {
  return markup`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>TTFT Lens</title>
<style>${STYLE}</style>
<main>
${document.map((block) => markup`${blockMarkup(block)}\n`)}</main>
</html>
`.render(words);
}
