import { gunzip, isGzip } from './gzip';
import type { Unpack } from './unpack';
import { isZstd, unzstd } from './zstd';

export function findCompression(head: Uint8Array): Unpack | undefined {
  if (isGzip(head)) return gunzip;
  return isZstd(head) ? unzstd : undefined;
}
