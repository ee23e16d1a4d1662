/** Far above real use. They keep damaged input from hanging the reader or exhausting memory. */
export const LIMITS = {
  /** One span, HAR entry or protobuf message. */
  recordBytes: 400 * 2 ** 20,
  /** Levels of JSON or protobuf inside one record. */
  nesting: 200,
  /** Archives inside archives. */
  packingDepth: 4,
  /** What one compressed stream may unpack to. */
  unpackedBytes: 32 * 2 ** 30,
  /** One compressed HAR body, unpacked. */
  bodyBytes: 64 * 2 ** 20,
  /** The most that zstd's own tool accepts unless told otherwise. */
  zstdWindowBytes: 128 * 2 ** 20,
} as const;
