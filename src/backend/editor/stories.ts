/** The simulated samples, as "Open a Sample…" lists and writes them. */
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { simulateText, STORIES } from '../../core/simulate';
import { message } from '../../core/text/message';
import type { Story } from '../../protocol';

export const stories = (): Story[] =>
  STORIES.map(({ id, title, description, sides }) => ({
    id,
    title: message(title),
    description: message(description),
    sides: sides.map(({ name }) => name),
  }));

export async function writeStory({ id, side, path }: { id: string; side: string; path: string }): Promise<void> {
  const { sides } = STORIES.find((story) => story.id === id)!;
  const text = simulateText(sides.find(({ name }) => name === side)!.scenario);
  // Writing it again would make a page that shows it read it again.
  if (text === (await readFile(path, 'utf8').catch(() => undefined))) return;
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, text);
}
