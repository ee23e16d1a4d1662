import * as l10n from '@vscode/l10n';
import { setTranslator } from '../core/text/translate';

/** The backend and the webview get the editor's translations from the extension host. English has an empty bundle. */
export function installBundle(contents: Record<string, string>): void {
  if (Object.keys(contents).length === 0) return;
  l10n.config({ contents });
  setTranslator((template, args) => l10n.t(template, args));
}
