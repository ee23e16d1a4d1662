import type { SpanShape } from './types';

let slotCount = 0;

/** Works something out once for each shape. The result is kept on the shape, which is quicker than in any map. */
export function perShape<Result extends object>(work: (shape: SpanShape) => Result): (shape: SpanShape) => Result {
  const slot = slotCount++;
  return (shape) => (shape.memory[slot] ??= work(shape)) as Result;
}
