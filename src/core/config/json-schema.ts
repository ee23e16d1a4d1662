import { toJsonSchema } from '@valibot/to-json-schema';
import { configSchema } from './schema';

/** What editors check `ttft-lens.json` against. `npm run schemas` writes it to `schemas/`. */
export const configJsonSchema = () => ({
  title: 'ttft-lens.json',
  ...toJsonSchema(configSchema, { typeMode: 'input' }),
});
