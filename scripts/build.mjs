import { build } from './lib/run.mjs';

build(...process.argv.slice(2));
