/** Fitting text to the room that it has. */

/** Near enough for 11 px text, in which Chinese characters are twice as wide. */
export const textWidth = (text: string): number => text.replace(/[\u2e80-\uffff]/g, 'xx').length * 6.6 + 10;

/** Keeps each figure on one line with its unit. */
export const unbroken = (text: string) => text.replace(/(\d) (m?s)\b/g, '$1\u00a0$2');
