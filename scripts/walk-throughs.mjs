/** `npm run walk-throughs`: brings the output in docs/walk-throughs.md up to date. */
import { readFileSync, writeFileSync } from 'node:fs';
import { build } from './lib/run.mjs';
import { PAGE, withOutput } from './lib/walk-throughs.mjs';

build();
writeFileSync(PAGE, withOutput(readFileSync(PAGE, 'utf8')));
