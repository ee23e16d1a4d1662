import { setFlagsFromString } from 'node:v8';

/**
 * Node 20 spends a good part of a short run in code that still waits to be optimised. So it is told to start sooner, and
 * to compile less by inlining few but small functions and copying no loops. docs/performance.md has the gain. Later
 * versions have a quick middle tier, and other flags.
 */
export function tuneV8(): void {
  if (!process.versions.v8.startsWith('11.')) return;
  setFlagsFromString('--interrupt-budget=6000');
  setFlagsFromString('--max-inlined-bytecode-size-small=70');
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=400');
  setFlagsFromString('--no-turbo-loop-peeling');
  // Little survives a scavenge, and helper threads would only queue for a core behind the compiler's.
  setFlagsFromString('--no-parallel-scavenge');
}
