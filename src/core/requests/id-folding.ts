/**
 * Ids in names, found by what the set shows: a place in a name whose values hardly repeat. So `load_history 3f9a` and
 * `load_history 77c1` become one step, though nothing in their shape says that they are ids.
 */
import { addTo } from '../lists';
import type { Text } from '../model/text';

const FOLDED = '{id}';
/** A UUID is one word, whatever its groups look like, and so is an id that is folded already. */
const WORD = /\{id\}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[\p{L}\p{N}]+/giu;
const METHOD = /^(GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS)$/;

/** Few teams number or version a name in this many ways, and use each so seldom. */
const WITH_DIGITS = [
  { fewestValues: 8, mostUses: 3 },
  // A conversation's id comes again with each of its turns.
  { fewestValues: 30, mostUses: 12 },
];
/** An API may have dozens of routes that a short recording meets once each, so plain words must be many more. */
const OF_LETTERS = [{ fewestValues: 50, mostUses: 3 }];

/** A plain word that is used this many times as often as the ids around it is a name of its own, as in `/users/me`. */
const OWN_NAME_FACTOR = 4;

const hasDigit = (word: string) => /\d/.test(word);

export class IdFolding {
  /** Each id with the word before it, by which it is known again inside a longer name. */
  private readonly ids = new Set<string>();

  /** `uses` says how many times the set has each name. */
  constructor(uses: ReadonlyMap<string, number> = new Map()) {
    const places = new Map<string, { key: string; word: string; count: number }[]>();
    for (const [name, count] of uses.size >= WITH_DIGITS[0]!.fewestValues ? uses : []) {
      const words = name.match(WORD) ?? [];
      // Any other word with a digit may be a second id.
      const pattern = words.map((word) => (hasDigit(word) || word === FOLDED ? '#' : word));
      const hasFixedWord = (at: number) =>
        pattern.some((word, other) => other !== at && word !== '#' && !METHOD.test(word));
      words.forEach((word, at) => {
        if (hasDigit(word) || hasFixedWord(at))
          addTo(places, pattern.with(at, '*').join(' '), { key: `${words[at - 1] ?? ''} ${word}`, word, count });
      });
    }
    for (const values of places.values()) {
      const distinct = new Set(values.map(({ word }) => word));
      const usesEach = values.reduce((sum, { count }) => sum + count, 0) / distinct.size;
      const rules = 2 * [...distinct].filter(hasDigit).length >= distinct.size ? WITH_DIGITS : OF_LETTERS;
      if (!rules.some(({ fewestValues, mostUses }) => distinct.size >= fewestValues && usesEach <= mostUses)) continue;
      for (const { key, word, count } of values)
        if (hasDigit(word) || count <= OWN_NAME_FACTOR * usesEach) this.ids.add(key);
    }
  }

  get idCount(): number {
    return this.ids.size;
  }

  fold(name: string): string {
    if (this.ids.size === 0) return name;
    let previous = '';
    return name.replace(WORD, (word) => {
      const isId = this.ids.has(`${previous} ${word}`);
      previous = word;
      return isId ? FOLDED : word;
    });
  }

  /** Folds the span names inside one of the product's own names. */
  foldText(text: Text): Text {
    if (typeof text === 'string') return this.fold(text);
    if (this.ids.size === 0 || 'parts' in text) return text;
    const args = Object.entries(text.args).map(([key, value]) => [
      key,
      typeof value === 'number' ? value : this.foldText(value),
    ]);
    return { ...text, args: Object.fromEntries(args) };
  }

  foldStep<Step extends { readonly label: string; readonly name: Text }>(step: Step): Step {
    return this.ids.size === 0 ? step : { ...step, label: this.fold(step.label), name: this.foldText(step.name) };
  }
}
