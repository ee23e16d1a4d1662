/** The editor's own settings. Those that a team shares are in ttft-lens.json. */
import * as vscode from 'vscode';
import type { Thresholds } from '../core/compare/types';

interface Settings {
  reloadOnChange: boolean;
  sourcePathMappings: Record<string, string>;
  engineMemoryMB: number;
  maxVirtualFileSizeMB: number;
  'capture.port': number;
  'capture.grpcPort': number | null;
  'capture.scrape': string[];
  'capture.allowedOrigins': string[];
  'compare.minChangeMs': number | null;
  'compare.minChangePercent': number | null;
}

/** The manifest gives each a default. */
export const setting = <K extends keyof Settings>(key: K): Settings[K] =>
  vscode.workspace.getConfiguration('ttftLens').get<Settings[K]>(key)!;

/** Those that are set. The others come from ttft-lens.json. */
export function thresholdSettings(): Partial<Thresholds> {
  const all = { minChangeMs: setting('compare.minChangeMs'), minChangePercent: setting('compare.minChangePercent') };
  return Object.fromEntries(Object.entries(all).filter(([, value]) => typeof value === 'number' && value >= 0));
}
