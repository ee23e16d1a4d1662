/** Traces hold prompts, answers, keys and cookies. Everything that is shown or exported passes these checks first. */
export { isLabelShaped, isPublicEventName, printable, safeName, safeQuote, safeRoute } from './names';
export { isSecretShaped, looksRandom, withoutHomeFolder, withoutSecrets } from './secrets';
