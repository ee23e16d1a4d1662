/** `ttft-lens mcp`: the diagnosis as tools for a coding agent. */
import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Command } from 'commander';
import { UsageError } from './exit';
import { repeated } from './flag-values';
import { stopIfOutOfMemory } from './memory';

export function addMcpCommand(program: Command): void {
  program
    .command('mcp')
    .description('serve the diagnosis to a coding agent, over MCP on standard input and output')
    .option(
      '--root <folder>',
      'read only files under this folder (default: the current one); may be repeated',
      repeated,
    )
    .action(async ({ root = ['.'] }: { root?: string[] }) => {
      const missing = root.find((folder) => !statSync(folder, { throwIfNoEntry: false })?.isDirectory());
      if (missing !== undefined) throw new UsageError(`--root: ${missing} is not a folder.`);
      // The other commands should not wait for the SDK to load.
      const { serveMcp } = await import('../backend/assistant/mcp-server');
      serveMcp({
        roots: root.map((folder) => resolve(folder)),
        version: program.version()!,
        onPause: stopIfOutOfMemory,
      });
    });
}
