import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { simulateText, STORIES } from '../core/simulate';
import { t } from '../core/text/translate';
import type { Story } from '../protocol';

const ofOneSet = STORIES.filter(({ sides }) => sides.length === 1);

export const stories = (): Story[] =>
  ofOneSet.map(({ id, title, description }) => ({ id, title: t(title), description: t(description) }));

export async function writeStory({ id, path }: { id: string; path: string }): Promise<void> {
  const text = simulateText(ofOneSet.find((story) => story.id === id)!.sides[0]!.scenario);
  // Writing it again would make a page that shows it read it again.
  if (text === (await readFile(path, 'utf8').catch(() => undefined))) return;
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, text);
}
