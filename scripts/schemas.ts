/** Writes the published JSON Schemas: of `ttft-lens.json`, from the one that the product validates with, and of the outputs. */
import { writeFileSync } from 'node:fs';
import { configJsonSchema } from '../src/core/config/json-schema';
import { outputJsonSchemas } from './lib/output-schemas';

for (const [name, schema] of [['ttft-lens.schema.json', configJsonSchema()], ...outputJsonSchemas()]) {
  writeFileSync(new URL(`../schemas/${name}`, import.meta.url), `${JSON.stringify(schema, null, 2)}\n`);
}
