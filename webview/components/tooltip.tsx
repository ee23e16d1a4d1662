import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Text } from '../../src/core/text/message';
import { words } from '../language';

const DELAY_MS = 300;
const MARGIN = 8;

/** A tip's first line is its title. */
export const tipOf = (...lines: (Text | false | null | undefined)[]): string =>
  lines.flatMap((line) => (line ? words(line) : [])).join('\n');

/** The page's one tooltip. It shows the `data-tip` of what is under the pointer or has the keyboard's focus. */
export function Tooltip() {
  const [tip, setTip] = useState<{ text: string; x: number; y: number } | null>(null);
  const ref = useRef<HTMLDivElement>(null);

  useEffect(() => {
    let timer = 0;
    const hide = () => {
      clearTimeout(timer);
      setTip(null);
    };
    const showFor = (target: EventTarget | null, x: number, y: number) => {
      hide();
      timer = setTimeout(() => {
        const text = (target as Element).closest?.('[data-tip]')?.getAttribute('data-tip');
        if (text) setTip({ text, x, y });
      }, DELAY_MS);
    };
    const controller = new AbortController();
    const options = { capture: true, signal: controller.signal };
    const onFocus = ({ target }: FocusEvent) => {
      if (!(target instanceof Element) || !target.matches('[data-tip]:focus-visible')) return;
      const { left, bottom } = target.getBoundingClientRect();
      showFor(target, left, bottom - MARGIN);
    };
    addEventListener('pointermove', (e) => (e.buttons ? hide() : showFor(e.target, e.clientX, e.clientY)), options);
    addEventListener('focusin', onFocus, options);
    for (const type of ['pointerdown', 'pointerout', 'focusout', 'keydown', 'wheel'])
      addEventListener(type, hide, options);
    return () => {
      controller.abort();
      clearTimeout(timer);
    };
  }, []);

  useLayoutEffect(() => {
    if (!tip || !ref.current) return;
    const { style, offsetWidth, offsetHeight } = ref.current;
    const below = tip.y + 2 * MARGIN;
    style.left = `${Math.max(MARGIN, Math.min(tip.x, innerWidth - offsetWidth - MARGIN))}px`;
    style.top = `${below + offsetHeight < innerHeight ? below : Math.max(0, tip.y - offsetHeight - MARGIN)}px`;
  }, [tip]);

  return (
    tip && (
      <div ref={ref} class="tooltip" role="tooltip">
        {tip.text.split('\n').map((line) => (
          <div>{line}</div>
        ))}
      </div>
    )
  );
}
