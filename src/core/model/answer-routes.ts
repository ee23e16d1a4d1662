import type { RequestRecord } from './request';

/**
 * Whether a request is on a route where others call a model. One that fails before its own model call is known as a
 * turn only by that. Where none calls a model, all count.
 */
export function onAnswerRoutes(requests: readonly RequestRecord[]): (request: RequestRecord) => boolean {
  const routes = new Set<string | undefined>();
  for (const { llm, labels } of requests) if (llm) routes.add(labels.route);
  return ({ labels }) => routes.size === 0 || routes.has(labels.route);
}
