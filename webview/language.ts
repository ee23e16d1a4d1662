/** The page's language. Replies hold texts as data, and get their words here. */
import { message, languageOf, type Args } from '../src/core/text/message';
import { setup } from './host';

export const words = languageOf(setup.bundle);

export const t = (template: string, args?: Args): string => words(message(template, args));
