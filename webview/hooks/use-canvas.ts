import { useLayoutEffect, useRef } from 'preact/hooks';
import { Store, useStore } from '../store';

/** VS Code rewrites the root's style and the body's class when the theme changes. */
const themeStore = new Store(0);
const observer = new MutationObserver(() => themeStore.set(themeStore.value + 1));
observer.observe(document.documentElement, { attributeFilter: ['style'] });
observer.observe(document.body, { attributeFilter: ['class'] });

/** `color` gives the value of a CSS variable, such as `T3` or `muted`. */
export type Painter = (context: CanvasRenderingContext2D, color: (name: string) => string) => void;

/** Paints a canvas in CSS pixels, and again when its size, the theme or one of `inputs` changes. */
export function useCanvas(width: number, height: number, paint: Painter, inputs: readonly unknown[]) {
  const ref = useRef<HTMLCanvasElement>(null);
  const theme = useStore(themeStore);
  useLayoutEffect(() => {
    const canvas = ref.current;
    const context = canvas?.getContext('2d');
    if (!canvas || !context) return;
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    context.scale(devicePixelRatio, devicePixelRatio);
    const style = getComputedStyle(canvas);
    const colors: Record<string, string> = {};
    paint(context, (name) => (colors[name] ??= style.getPropertyValue(`--${name}`)));
  }, [width, height, theme, ...inputs]);
  return ref;
}
