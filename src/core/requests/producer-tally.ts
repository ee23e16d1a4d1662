/** Which producers wrote each request, and how many spans each wrote in the set. */
import { cached } from '../lists';
import type { ProducerId } from '../model/producer-ids';
import type { Sources } from '../model/sources';
import { PRODUCERS } from '../producers';
import type { Node } from './tree/node';

export class ProducerTally {
  private readonly spanCounts = new Map<ProducerId, number>();
  private readonly lists = new Map<string, readonly ProducerId[]>();

  /** Counts a request's spans, and returns the ids of their producers as a list that like requests share. */
  add(nodes: readonly Node[]): readonly ProducerId[] {
    const ids: ProducerId[] = [];
    for (const { facts } of nodes) {
      for (const id of facts.producers) {
        this.spanCounts.set(id, (this.spanCounts.get(id) ?? 0) + 1);
        if (!ids.includes(id)) ids.push(id);
      }
    }
    return cached(this.lists, ids.join(), () => ids.sort());
  }

  remove(nodes: readonly Node[]): void {
    for (const { facts } of nodes)
      for (const id of facts.producers) this.spanCounts.set(id, this.spanCounts.get(id)! - 1);
  }

  totals(): Sources['producers'] {
    const found = PRODUCERS.filter(({ id }) => this.spanCounts.get(id));
    return found.map(({ id, title }) => ({ id, title, spans: this.spanCounts.get(id)! }));
  }
}
