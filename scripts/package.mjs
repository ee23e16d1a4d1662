import { packageExtension } from './lib/run.mjs';

packageExtension();
