import { DEFAULT_CONFIG, type Config } from '../config/schema';
import { translatable } from '../text/message';

export interface Preset {
  readonly title: string;
  /** Null where the first token is not judged: only output speed and total time are. */
  readonly firstTokenMs: number | null;
  /** Tokens that come slower than `ms + toleranceMs`, or vary by more than the tolerance, are a finding. */
  readonly betweenTokens: { readonly ms: number; readonly toleranceMs: number } | null;
}

export const PRESETS: Record<Config['preset'], Preset> = {
  voice: { title: translatable('Voice'), firstTokenMs: 300, betweenTokens: null },
  chat: { title: translatable('Chat'), firstTokenMs: 500, betweenTokens: null },
  rag: { title: translatable('RAG'), firstTokenMs: 800, betweenTokens: { ms: 150, toleranceMs: 30 } },
  'long-document': { title: translatable('Long document'), firstTokenMs: null, betweenTokens: null },
};

/** The settings for requests that are spoken, or not. The default preset is for text, so first audio gets `voice`. */
export const withPresetFor = (config: Config, isVoice: boolean): Config =>
  isVoice && config.preset === DEFAULT_CONFIG.preset ? { ...config, preset: 'voice' } : config;

/** How a perceived wait feels. */
export const PERCEIVED_LIMITS_MS = { comfortable: 1000, uneasy: 1500, givenUp: 3000 } as const;
