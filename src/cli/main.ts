/** The command line. Results go to standard output, and progress and warnings to standard error. */
import { Command, CommanderError } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { InputError } from '../core/formats/input-error';
import { UserError } from '../core/text/message';
import { addAnalyzeCommand } from './analyze';
import { addCaptureCommand } from './capture';
import { addCheckCommand } from './check';
import { addDiffCommand } from './diff';
import { EXIT, UsageError } from './exit';
import { addExplainCommand } from './explain';
import { addMcpCommand } from './mcp';
import { addMeasureCommand } from './measure';
import { addProbeCommand } from './probe';
import { addPullCommand } from './pull';
import { addRequestsCommand } from './requests';
import { addSimulateCommand } from './simulate';
import { say } from './stderr';
import { addWhatIfCommand } from './what-if';

const COMMANDS = [
  addAnalyzeCommand,
  addRequestsCommand,
  addExplainCommand,
  addWhatIfCommand,
  addDiffCommand,
  addCheckCommand,
  addMeasureCommand,
  addProbeCommand,
  addCaptureCommand,
  addPullCommand,
  addSimulateCommand,
  addMcpCommand,
];

function statusAfter(error: unknown): number {
  // Commander has printed its own message, or the help that was asked for.
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.done : EXIT.unusable;
  if (error instanceof InputError || error instanceof UserError || error instanceof UsageError)
    say(`error: ${error.message}`);
  else if (process.env.TTFT_LENS_DEBUG) say(error instanceof Error ? (error.stack ?? error.message) : String(error));
  else say(`error: this is a fault in TTFT Lens: ${String(error)}. Set TTFT_LENS_DEBUG=1 to see where.`);
  return EXIT.unusable;
}

const program = new Command('ttft-lens')
  .description("See where the wait for an LLM's first token went.")
  .version(manifest.version)
  .showHelpAfterError('Add --help for the usage.')
  .exitOverride();
for (const addCommand of COMMANDS) addCommand(program);

program.parseAsync().catch((error: unknown) => {
  process.exitCode = statusAfter(error);
});
