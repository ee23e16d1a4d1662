/** All that the command line says beside its result. */
import { printable } from '../core/privacy';
import { english, type Text } from '../core/text/message';

export const say = (message: string): void =>
  void process.stderr.write(`${message.split('\n').map(printable).join('\n')}\n`);

export const warn = (text: Text): void => say(`warning: ${english(text)}`);

const overwrite = (text: string) => void (process.stderr.isTTY && process.stderr.write(`\r\x1b[K${text}`));

/** One line that is written over, and only on a terminal. */
export const statusLine = {
  // A line that wraps could not be written over.
  show: (text: string): void => overwrite(text.slice(0, (process.stderr.columns || 80) - 1)),
  clear: (): void => overwrite(''),
};
