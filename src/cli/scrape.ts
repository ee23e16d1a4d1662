/** `--scrape`, as `capture` and `measure` share it. */
import { Option } from 'commander';
import { english } from '../core/text/message';
import type { ScrapeOptions } from '../backend/scrape';
import { repeated } from './flag-values';
import { statusLine, warn } from './stderr';

export const scrapeOption = (): Option =>
  new Option(
    '--scrape <url>',
    "an engine's /metrics page to save with the traces, every second; may be repeated",
  ).argParser(repeated);

export const scrapeOptions = (scrape: string[] | undefined): ScrapeOptions => ({
  scrape,
  onScrapeFailure(reason) {
    statusLine.clear();
    warn(english(reason));
  },
});
