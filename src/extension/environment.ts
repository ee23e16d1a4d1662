import type { ExtensionHost } from './session/backend-process';
import type { SpareBackend } from './session/spare-backend';

export interface Environment extends ExtensionHost {
  readonly spare: SpareBackend;
}
