/** One line on standard error that is written over, and only on a terminal. */

const write = (text: string) => void (process.stderr.isTTY && process.stderr.write(`\r\x1b[K${text}`));

export const statusLine = {
  // A line that wraps could not be written over.
  show: (text: string): void => write(text.slice(0, (process.stderr.columns || 80) - 1)),
  clear: (): void => write(''),
};
