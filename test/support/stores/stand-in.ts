import { serve } from '../loopback';

/**
 * A store on loopback. `answer` returns a body, a status and a body, or nothing for 404. A test may set `before`, which
 * gets the response and the number of the request, and returns true where it has dealt with it.
 */
export async function standIn(answer) {
  const store = { url: '', seen: [], before: undefined };
  store.url = await serve(async (request, response) => {
    const { pathname: path, searchParams } = new URL(request.url, 'http://localhost');
    const { headers, method } = request;
    const form = method === 'POST' && (await new Response(request, { headers }).formData());
    const query = Object.fromEntries(form || searchParams);
    store.seen.push({ path, query, headers });
    if (await store.before?.(response, store.seen.length)) return;
    const answered = (await answer(path, query)) ?? [404, '404 page not found\n'];
    const [status, body] = Array.isArray(answered) ? answered : [200, answered];
    response.writeHead(status).end(typeof body === 'string' ? body : JSON.stringify(body));
  });
  return store;
}
