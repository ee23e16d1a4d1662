import { useLayoutEffect, useState } from 'preact/hooks';

/** An element's size, kept up to date. Give `ref` to the element. */
export function useSize<E extends HTMLElement = HTMLDivElement>() {
  const [element, ref] = useState<E | null>(null);
  const [size, setSize] = useState({ width: 0, height: 0 });
  useLayoutEffect(() => {
    if (!element) return;
    const measure = () => setSize({ width: element.clientWidth, height: element.clientHeight });
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    measure();
    return () => observer.disconnect();
  }, [element]);
  return { ref, element, ...size };
}
