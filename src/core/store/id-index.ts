import type { RecordTable } from './tables';

/** Finds the records of one trace by span id. One index serves every trace in turn. */
export class IdIndex {
  /** Open-addressed: a record plus one. */
  private slots = new Int32Array(64);
  private mask = 0;

  constructor(private readonly records: RecordTable) {}

  reset(capacity: number): void {
    const size = 1 << (33 - Math.clz32(capacity));
    if (size > this.slots.length) this.slots = new Int32Array(size);
    else this.slots.fill(0, 0, size);
    this.mask = size - 1;
  }

  /** The first record added with this one's id, which is itself unless the id is repeated. */
  add(record: number): number {
    const slot = this.slotOf(this.records.idHigh.get(record), this.records.idLow.get(record));
    this.slots[slot] ||= record + 1;
    return this.slots[slot] - 1;
  }

  /** The first record added with this id, or -1. */
  find(high: number, low: number): number {
    return this.slots[this.slotOf(high, low)]! - 1;
  }

  private slotOf(high: number, low: number): number {
    const { idHigh, idLow } = this.records;
    const hash = Math.imul(Math.imul(high ^ (high >>> 16), 0x85ebca6b) ^ low ^ (low >>> 16), 0x9e3779b1);
    for (let slot = (hash ^ (hash >>> 15)) & this.mask; ; slot = (slot + 1) & this.mask) {
      const record = this.slots[slot]! - 1;
      if (record < 0 || (idLow.get(record) === low && idHigh.get(record) === high)) return slot;
    }
  }
}
