/** They keep damaged input from hanging the reader or exhausting memory. Those that are settings are in `store/limits`. */
export const FIXED_LIMITS = {
  /** Archives inside archives. */
  packingDepth: 4,
  /** What compressed data may unpack to with no record in it. Above the largest record that can be allowed. */
  recordlessMiB: 512,
  /** One compressed HAR body, unpacked. */
  bodyBytes: 64 * 2 ** 20,
  /** The most that zstd's own tool accepts unless told otherwise. */
  zstdWindowBytes: 128 * 2 ** 20,
} as const;
