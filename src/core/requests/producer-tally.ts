/** Which producers wrote each request, and how many spans each wrote in the set. */
import { cached } from '../lists';
import type { Sources } from '../model/sources';
import { PRODUCERS } from '../producers';
import type { Node } from './tree/node';

const PLACES = new Map(PRODUCERS.map(({ id }, place) => [id, place]));
/** A set of producers is the sum of these. */
const BITS = PRODUCERS.map((_, place) => 2 ** place);

export class ProducerTally {
  private readonly spans = PRODUCERS.map(() => 0);
  /** The last request that each producer was seen in. */
  private readonly lastSeen = PRODUCERS.map(() => -1);
  private readonly lists = new Map<number, readonly string[]>();
  private request = -1;

  /** Counts a request's spans, and returns the ids of their producers as a list that like requests share. */
  add(nodes: readonly Node[]): readonly string[] {
    const request = ++this.request;
    let key = 0;
    for (const { facts } of nodes) {
      for (const id of facts.producers) {
        const place = PLACES.get(id)!;
        this.spans[place]!++;
        if (this.lastSeen[place] !== request) key += BITS[place]!;
        this.lastSeen[place] = request;
      }
    }
    return cached(this.lists, key, () =>
      PRODUCERS.flatMap(({ id }, place) => (this.lastSeen[place] === request ? id : [])).sort(),
    );
  }

  totals(): Sources['producers'] {
    return PRODUCERS.flatMap(({ id, title }, place) =>
      this.spans[place] ? { id, title, spans: this.spans[place] } : [],
    );
  }
}
