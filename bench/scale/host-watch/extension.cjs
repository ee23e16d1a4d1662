/** An extension that shares the host with TTFT Lens, and writes down how long its own timer is kept waiting. */
const { appendFileSync, statSync } = process.getBuiltinModule('node:fs');

const TICK_MS = 2;
const TICKS_PER_LINE = 50;

exports.activate = ({ asAbsolutePath }) => {
  let [lastMs, longestMs, ticks] = [performance.now(), 0, 0];
  setInterval(() => {
    longestMs = Math.max(longestMs, performance.now() - lastMs);
    if (++ticks % TICKS_PER_LINE === 0) {
      const loaded = Object.keys(require.cache).filter((path) => path.includes('ttft-lens.ttft-lens'));
      const loadedBytes = loaded.reduce((sum, path) => sum + statSync(path).size, 0);
      appendFileSync(asAbsolutePath('blocks.jsonl'), `${JSON.stringify({ longestMs, loadedBytes })}\n`);
      longestMs = 0;
    }
    lastMs = performance.now();
  }, TICK_MS);
};
