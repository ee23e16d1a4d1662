// Loaded first into each measured process.
const { readFileSync, writeSync } = process.getBuiltinModule('node:fs');

process.on('exit', () => {
  const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
  // On Linux, maxRSS starts at the parent's.
  const peakKiB =
    process.platform === 'linux' ? /VmHWM:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))[1] : maxRSS;
  writeSync(
    2,
    `usage ${JSON.stringify({ cpuMs: (userCPUTime + systemCPUTime) / 1000, peakMB: (peakKiB * 1024) / 1e6 })}\n`,
  );
});
