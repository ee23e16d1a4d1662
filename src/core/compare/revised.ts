import type { RequestRecord, Segment } from '../model/request';

/** A record may keep its ledger packed behind a getter, which a plain copy would lose. */
class Revision {
  readonly #source: RequestRecord;
  readonly #ledger: readonly Segment[] | undefined;

  constructor(source: RequestRecord, ledger: readonly Segment[] | undefined) {
    this.#source = source;
    this.#ledger = ledger;
  }

  get ledger(): readonly Segment[] {
    return this.#ledger ?? this.#source.ledger;
  }

  get slices(): RequestRecord['slices'] {
    return this.#source.slices;
  }
}

/** The request as a comparison reads it. The set's own record stays as it is. */
export function revised(source: RequestRecord, changes: Partial<Omit<RequestRecord, 'slices'>>): RequestRecord {
  const revision = new Revision(source, changes.ledger) as unknown as Record<string, unknown>;
  for (const fields of [source, changes] as Record<string, unknown>[]) {
    for (const key in fields) if (key !== 'ledger' && key !== 'slices') revision[key] = fields[key];
  }
  return revision as unknown as RequestRecord;
}
