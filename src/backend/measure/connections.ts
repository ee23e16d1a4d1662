/** A lane sends one request after another, over a connection of its own for each arm. */
import http from 'node:http';
import https from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Arm } from '../../core/measure/plan';

/**
 * Some servers, such as llama.cpp's, close a connection right after a stream without saying so. A request sent in that
 * instant would be reset, and it is never retried. So a connection rests this long, outside any measured time.
 */
const REST_MS = 30;

export const isSecure = (url: string): boolean => url.startsWith('https:');

export class Connections {
  private readonly agents = new Map<string, http.Agent>();

  /** A cold connection also resumes no TLS session. */
  agentFor({ name, url, connection }: Arm, lane: number): http.Agent {
    const key = `${name} ${lane}`;
    const options = connection === 'warm' ? { keepAlive: true } : { maxCachedSessions: 0 };
    if (!this.agents.has(key)) this.agents.set(key, new (isSecure(url) ? https : http).Agent(options));
    return this.agents.get(key)!;
  }

  /** The same for every arm, so that it favours none. */
  rest(): Promise<void> {
    return sleep(REST_MS);
  }

  close(): void {
    for (const agent of this.agents.values()) agent.destroy();
  }
}
