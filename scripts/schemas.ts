/** Writes the published JSON Schemas: of `ttft-lens.json`, of the outputs, and in the manifest, of the tools' inputs. */
import { readFileSync, writeFileSync } from 'node:fs';
import { configJsonSchema } from '../src/core/config/json-schema';
import { manifestTools } from './lib/manifest-tools';
import { outputJsonSchemas } from './lib/output-schemas';

for (const [name, schema] of [['ttft-lens.schema.json', configJsonSchema()], ...outputJsonSchemas()]) {
  writeFileSync(new URL(`../schemas/${name}`, import.meta.url), `${JSON.stringify(schema, null, 2)}\n`);
}

const manifestUrl = new URL('../package.json', import.meta.url);
const manifest = JSON.parse(readFileSync(manifestUrl, 'utf8'));
manifest.contributes.languageModelTools = manifestTools(manifest.contributes.languageModelTools);
writeFileSync(manifestUrl, `${JSON.stringify(manifest, null, 2)}\n`);
