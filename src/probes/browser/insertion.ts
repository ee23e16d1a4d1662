/** Notices the answer's first text entering the page. A spinner or a status line that changes meanwhile is not it. */

/** Markdown may drop the marks around the first word, but leaves its letters. */
const FIRST_LETTERS = /[\p{L}\p{N}]{1,4}/u;
/** A page that has not shown the text by then is not going to. */
const WATCH_MS = 30_000;

/** Returns a function to give each piece of the answer to. */
export function watchInsertion(container: () => Node, onInserted: () => void): (text: string) => void {
  let letters: string | undefined;
  // A typewriter effect inserts less than the first word at a time.
  const isAnswer = ({ textContent: text }: Node) =>
    !!text?.trim() && (text.includes(letters!) || letters!.startsWith(text.trim()));
  const observer = new MutationObserver((records) => {
    const changed = records.flatMap(({ type, target, addedNodes }) =>
      type === 'childList' ? Array.from(addedNodes) : target,
    );
    if (!changed.some(isAnswer)) return;
    observer.disconnect();
    onInserted();
  });
  return (text) => {
    if (letters || !(letters = FIRST_LETTERS.exec(text)?.[0])) return;
    observer.observe(container(), { subtree: true, childList: true, characterData: true });
    setTimeout(() => observer.disconnect(), WATCH_MS);
  };
}
