import type { RecordFormat } from './format';
import { har } from './har';

/** A record goes to the first of these that recognises it. */
export const RECORD_FORMATS: readonly RecordFormat[] = [har];
