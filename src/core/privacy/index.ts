/** Traces hold prompts, answers, keys and cookies. Everything that is shown or exported passes these checks first. */
export { classOfKey, isLabelShaped, isPublic } from './attributes';
export { isPublicEventName, printable, safeName, safeQuote, safeRoute } from './names';
export { looksRandom } from './secrets';
