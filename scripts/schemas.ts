/** Writes the published JSON Schema of `ttft-lens.json` from the one that the product validates with. */
import { writeFileSync } from 'node:fs';
import { configJsonSchema } from '../src/core/config/json-schema';

writeFileSync(
  new URL('../schemas/ttft-lens.schema.json', import.meta.url),
  `${JSON.stringify(configJsonSchema(), null, 2)}\n`,
);
