/** Names in a folder or an archive that are never input: our own settings, and what tools leave behind. */
export const SKIPPED_NAMES: ReadonlySet<string> = new Set([
  'ttft-lens.json',
  'node_modules',
  '__MACOSX',
  '.DS_Store',
  'Thumbs.db',
  'desktop.ini',
]);
