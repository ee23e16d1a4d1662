const WORDS = `the a of to and refund order invoice shipping "premium" account within days policy customer may request
  café 退款 warranty return\n label support team replace item after before delivery payment card plan`.split(/ +/);

/** Text with quotes, line ends and several scripts, of about that many words. */
export const sentence = (random: () => number, words: number): string =>
  Array.from({ length: Math.round(words * (0.5 + random())) }, () => WORDS[Math.floor(random() * WORDS.length)]).join(
    ' ',
  );
