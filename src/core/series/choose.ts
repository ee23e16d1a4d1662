/** Which series describe the processes that some requests went through. */
import type { RequestRecord } from '../model/request';
import type { Series, Use } from '../model/series';

/** An engine may be asked for `llama` and call it `meta/llama`. */
const shortName = (model: string | undefined) => model?.replace(/^.*\//, '').toLowerCase();

export const isOfModel = ({ labels }: Series, model: string | undefined): boolean =>
  labels.model !== undefined && shortName(labels.model) === shortName(model);

/** Where some series name a model that the requests ask for, those of other models are left out. */
export function ofTheirModels(series: readonly Series[], requests: readonly RequestRecord[]): readonly Series[] {
  if (series.every(({ labels }) => labels.model === undefined)) return series;
  const models = [...new Set(requests.map(({ labels }) => labels.model))];
  const isTheirs = (one: Series) => models.some((model) => isOfModel(one, model));
  return series.some(isTheirs) ? series.filter((one) => one.labels.model === undefined || isTheirs(one)) : series;
}

/** Those that name the service, or else those that name none of the traced ones. */
export function ofService(
  series: readonly Series[],
  service: string | null,
  traced: ReadonlySet<string | null>,
): readonly Series[] {
  const own = series.filter(({ labels }) => service === null || (labels.service ?? labels.job) === service);
  return own.length > 0
    ? own
    : series.filter(({ labels }) => labels.service === undefined && !traced.has(labels.job ?? ''));
}

export const withUse = (series: readonly Series[], ...uses: Use[]): Series[] =>
  series.filter(({ use }) => uses.includes(use));
