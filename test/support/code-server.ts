import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { basename, delimiter, dirname, join } from 'node:path';
import { findCodeServer } from '../../scripts/lib/test-tools.mjs';
import type { Profile } from './profile';

/** Starts code-server on a free loopback port, with a VSIX installed if one is given. */
export async function startCodeServer(profile: Profile, vsix?: string) {
  const program = findCodeServer();
  if (!program) throw new Error('No code-server was found. `npm test` gets one.');
  const env = {
    ...process.env,
    // It brings its own Node.
    PATH: `${dirname(program)}${delimiter}${process.env.PATH}`,
    EXTENSIONS_GALLERY: '{}',
    XDG_DATA_HOME: profile.root,
  };
  const args = ['--config', join(profile.root, 'config.yaml'), ...profile.args];
  if (vsix)
    execFileSync(program, [...args, '--install-extension', basename(vsix)], { cwd: dirname(vsix), env, stdio: 'pipe' });

  const options = ['--auth', 'none', '--bind-addr', '127.0.0.1:0', '--disable-telemetry', '--disable-update-check'];
  // Its launcher leaves its children running, so it gets a process group of its own, which `stop` ends.
  const server = spawn(program, [...args, ...options], { env, detached: true });
  const kill = () => server.exitCode === null && server.signalCode === null && process.kill(-server.pid!, 'SIGKILL');
  process.once('exit', kill);

  const host = await new Promise<string>((resolve, reject) => {
    let output = '';
    const read = (chunk: Buffer) => {
      const found = /listening on http:\/\/(127\.0\.0\.1:\d+)/.exec((output = (output + chunk).slice(-4000)));
      if (found) resolve(found[1]);
    };
    server.stdout.on('data', read);
    server.stderr.on('data', read);
    server.once('error', reject);
    server.once('exit', () => reject(new Error(`code-server stopped:\n${output}`)));
  });
  return {
    host,
    url: `http://${host}/?folder=${encodeURIComponent(profile.workspace)}`,
    async stop() {
      if (kill()) await once(server, 'exit');
    },
  };
}
