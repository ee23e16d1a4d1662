/**
 * `npm run l10n` lists what the Chinese bundle lacks, no longer needs, or has with other placeholders.
 * With `-- --write` it drops the stale entries and adds the missing ones, empty, in the order of the source.
 */
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { checkBundle, collectMessages } from './lib/messages';
import { ROOT } from './lib/run.mjs';

const path = join(ROOT, 'l10n', 'bundle.l10n.zh-cn.json');
const bundle = JSON.parse(readFileSync(path, 'utf8'));
const messages = collectMessages(ROOT);
const faults = Object.entries(checkBundle(messages, bundle));

if (process.argv.includes('--write')) {
  const updated = Object.fromEntries(messages.map((message) => [message, bundle[message] ?? '']));
  writeFileSync(path, `${JSON.stringify(updated, null, 2)}\n`);
} else {
  for (const [kind, list] of faults) for (const message of list) console.log(`${kind}: ${JSON.stringify(message)}`);
  process.exitCode = faults.some(([, list]) => list.length > 0) ? 1 : 0;
}
console.log(`${messages.length} messages: ${faults.map(([kind, list]) => `${list.length} ${kind}`).join(', ')}`);
