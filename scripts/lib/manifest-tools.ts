/** The extension's manifest must list each assistant's tool with its description and the schema of its input. */
import { toJsonSchema } from '@valibot/to-json-schema';
import { ASSISTANT_TOOLS } from '../../src/protocol/assistant-tools';

const WITHOUT_PATHS = 'Without paths, it uses what is open in TTFT Lens, at the milestone shown there.';

/** The manifest's entries, brought up to date. */
export const manifestTools = (listed: readonly { name: string }[]) =>
  Object.values(ASSISTANT_TOOLS).map(({ editorName, description, input }) => {
    const { $schema, ...inputSchema } = toJsonSchema(input);
    const entry = listed.find(({ name }) => name === editorName);
    return { ...entry, name: editorName, modelDescription: `${description} ${WITHOUT_PATHS}`, inputSchema };
  });
