/** The editor's language, for all that the extension host itself shows. */
import * as vscode from 'vscode';
import { message, languageOf, type Language, type Bundle, type Args } from '../core/text/message';

/** English has no bundle. */
export const editorBundle = (): Bundle => vscode.l10n.bundle ?? {};

export const words: Language = (text) => languageOf(editorBundle())(text);

export const t = (template: string, args?: Args): string => words(message(template, args));
