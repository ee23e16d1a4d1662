/** Which kinds of name `ttft-lens.json` declares `private`. */
import type { Config } from '../config/schema';
import { cached } from '../lists';

/** The label's own name, or an attribute that it is read from. */
export const SOURCES = {
  route: /^(route|http\.(route|target|url|path)|url\.(path|full))$/,
  service: /^service(\.name)?$/,
  model: /(^|\.)model([._](name|id|identifier))?$/,
};

export interface Hidden extends Record<keyof typeof SOURCES, boolean> {
  readonly keys: readonly string[];
}

const hiddenByConfig = new WeakMap<Config, Hidden | false>();

function hiddenBy({ names }: Config): Hidden | false {
  const keys = Object.keys(names.attributes).filter((key) => names.attributes[key] === 'private');
  if (keys.length === 0 && !Object.values(names.spans).includes('private')) return false;
  const hides = (source: RegExp) => keys.some((key) => source.test(key));
  return { keys, route: hides(SOURCES.route), service: hides(SOURCES.service), model: hides(SOURCES.model) };
}

export const hiddenNames = (config: Config): Hidden | false => cached(hiddenByConfig, config, hiddenBy);
