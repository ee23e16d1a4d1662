import { byteSource, encodeUtf8 } from '../../store/utf8';

export interface Word {
  /** In camel case, however it is written. */
  readonly name: string;
  /** Of the key as written, with its quotes. */
  readonly length: number;
  readonly view: DataView;
}

/** OTLP has far fewer keys. Beyond this they are data, and would only slow the lookup. */
const MAX_WORDS = 256;

const slotOf = (firstFour: number): number => Math.imul(firstFour, 0x9e3779b1) >>> 24;
const toSnakeCase = (name: string): string => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

/** The keys that a reader knows, in camel case and snake case, found in bytes without making a string. */
export class Vocabulary {
  private readonly slots: Word[][] = Array.from({ length: 256 }, () => []);
  private readonly names = new Map<string, string>();

  constructor(names: readonly string[]) {
    for (const name of names) this.names.set(name, name);
    for (const name of names) this.names.set(toSnakeCase(name), name);
    for (const [written, name] of this.names) this.addWord(written, name);
  }

  /** The word whose opening quote is at `start`. A key that is written unusually is missed here, but not by `nameOf`. */
  match(view: DataView, start: number): Word | undefined {
    const words = this.slots[slotOf(view.getInt32(start, true))]!;
    for (let index = 0; index < words.length; index++) {
      const word = words[index]!;
      let at = word.length - 4;
      while (at > 0 && view.getInt32(start + at, true) === word.view.getInt32(at, true)) at -= 4;
      if (at <= 0 && view.getInt32(start, true) === word.view.getInt32(0, true)) return word;
    }
    return undefined;
  }

  /** Records repeat their keys, so the first few unknown ones are learnt as they are. */
  nameOf(written: string): string {
    const name = this.names.get(written);
    if (name !== undefined) return name;
    if (this.names.size < MAX_WORDS && /^[\w.]{1,40}$/.test(written)) {
      this.names.set(written, written);
      this.addWord(written, written);
    }
    return written;
  }

  private addWord(written: string, name: string): void {
    const { bytes, view } = byteSource(encodeUtf8(`"${written}"`));
    if (bytes.length >= 4) this.slots[slotOf(view.getInt32(0, true))]!.push({ name, length: bytes.length, view });
  }
}
