/** The key press or click that starts a turn. */

export interface Trigger {
  readonly type: string;
  /** The input event's own time, which precedes any wait for the main thread. */
  readonly timeStamp: number;
}

/** The Enter that confirms an IME's candidate sends nothing. Safari ends the composition first, and leaves only the 229. */
export const isComposing = (event: Partial<KeyboardEvent>): boolean => !!event.isComposing || event.keyCode === 229;

/** An older input is more likely unrelated than the start of this turn. */
const MAX_AGE_MS = 5000;

let latest: Trigger | undefined;
let enterIsDown = false;

function note(event: Event): void {
  const key = event as KeyboardEvent;
  if (!event.isTrusted) return;
  if (event.type !== 'click') {
    enterIsDown = event.type === 'keydown' && key.key === 'Enter' && !key.shiftKey && !isComposing(key);
    if (enterIsDown) latest = event;
    // Enter in a form also clicks its button, later than the key went down.
  } else if (key.detail || !enterIsDown) latest = event;
}

export function watchTriggers(): void {
  for (const type of ['keydown', 'keyup', 'click']) addEventListener(type, note, true);
}

/** Each input starts at most one turn. */
export function takeTrigger(): Trigger | undefined {
  const trigger = latest;
  latest = undefined;
  return trigger && performance.now() - trigger.timeStamp < MAX_AGE_MS ? trigger : undefined;
}
