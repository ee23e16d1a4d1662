import { filterKeys, formatCondition, type FilterKey } from '../../core/filter';
import { message, translatable } from '../../core/text/message';
import type { Completion } from '../../protocol/replies';
import type { Explorer } from './explorer';

/** As many as the list shows without scrolling. */
const MAX_COMPLETIONS = 12;

const KEY_TYPES: Record<FilterKey['type'], { name: string; op: string }> = {
  label: { name: translatable('label'), op: '=' },
  text: { name: translatable('text'), op: '=' },
  duration: { name: translatable('duration, such as 1.5s'), op: '>' },
  number: { name: translatable('number'), op: '>' },
};

/** Those that start with the text, then those that only contain it. */
function matching<Item>(items: readonly Item[], nameOf: (item: Item) => string, text: string): Item[] {
  const placeOf = (item: Item) => nameOf(item).toLowerCase().indexOf(text.toLowerCase());
  return [...items.filter((item) => placeOf(item) === 0), ...items.filter((item) => placeOf(item) > 0)].slice(
    0,
    MAX_COMPLETIONS,
  );
}

/** Completes the filter's last word: a value after an operator, else a key. */
export function completions(explorer: Explorer, { text }: { text: string }): Completion[] {
  const keys = explorer.remember('filter keys', [], () => filterKeys(explorer.set.requests));
  const condition = /([^\s=!<>"]+)\s*(!=|[<>=]=?)\s*("[^"]*|[^\s"]*)$/.exec(text);
  if (condition) {
    const [, key = '', operator, typed = ''] = condition;
    const values = keys.find((other) => other.key === key)?.values ?? [];
    return matching(values, (value) => value, typed.replace(/^"/, '')).map((value) => ({
      label: value,
      detail: key,
      text: `${text.slice(0, condition.index)}${formatCondition({ key, op: operator === '!=' ? '!=' : '=', value })} `,
    }));
  }
  const typed = /\S*$/.exec(text)![0];
  // What tells requests apart is offered first.
  const useful = ({ key, values }: FilterKey) => Number(key === 'ttft' || values.length > 1);
  const ordered = keys.toSorted((a, b) => useful(b) - useful(a));
  return matching(ordered, ({ key }) => key, typed).map(({ key, type }) => ({
    label: key,
    detail: message(KEY_TYPES[type].name),
    text: `${text.slice(0, text.length - typed.length)}${key} ${KEY_TYPES[type].op} `,
  }));
}
