/** An object around records, such as a Jaeger trace or a HAR's `log`. It is never held whole. */
export class Envelope {
  /** Its members, without the lists of records. Complete only when it closes, since keys come in any order. */
  readonly fields = Object.create(null) as Record<string, unknown>;
  /** The key of the list whose records are being read. */
  listKey: string | undefined;
  private readonly states = new Map<unknown, unknown>();
  private readonly closers: (() => void)[] = [];

  /** `key` is the one under which it stands in its parent. */
  constructor(
    readonly parent?: Envelope,
    readonly key?: string,
  ) {}

  /** Remembers something for `settle`, which gets all of it when the envelope ends or is cut off. */
  defer<Item, Out>(settle: (items: Item[], envelope: Envelope, out: Out) => void, item: Item, out: Out): void {
    let items = this.states.get(settle) as Item[] | undefined;
    if (!items) {
      const created: Item[] = (items = []);
      this.states.set(settle, created);
      this.closers.push(() => settle(created, this, out));
    }
    items.push(item);
  }

  get hasDeferred(): boolean {
    return this.closers.length > 0;
  }

  close(): void {
    for (const closer of this.closers) closer();
  }
}
