/** The ledgers of a whole set. A day has millions of segments, so they live in columns. */
import type { IdFolding } from './id-folding';
import type { Scope, Segment, SegmentKind } from '../model/request';
import { isWithin } from '../model/scopes';
import { doubles, integers } from '../store/column';

const isSameKind = (a: SegmentKind, b: SegmentKind) =>
  a.label === b.label &&
  a.part === b.part &&
  a.service === b.service &&
  a.scope === b.scope &&
  a.slices === b.slices &&
  a.step === b.step &&
  a.caller === b.caller &&
  a.evidence === b.evidence;

/** Where more kinds than this share a label, older ones are no longer looked at. */
const MOST_KINDS_SEARCHED = 32;

/** What segments have in common, which is all but their time and their span, is kept once. */
export class LedgerTable {
  private readonly kinds: SegmentKind[] = [];
  /** The same, with the set's ids folded. */
  private shown: readonly SegmentKind[] = this.kinds;
  private readonly uses: number[] = [];
  private readonly kindsByLabel = new Map<string, number[]>();
  /** Those of the last ledger, which the next mostly repeats. */
  private readonly lastKinds: number[] = [];
  private readonly kind = integers();
  private readonly row = integers();
  private readonly ms = doubles();

  get length(): number {
    return this.kind.length;
  }

  add(ledger: readonly Segment[]): void {
    const { lastKinds } = this;
    for (let at = 0; at < ledger.length; at++) {
      const segment = ledger[at]!;
      if (at >= lastKinds.length || !isSameKind(this.kinds[lastKinds[at]!]!, segment))
        lastKinds[at] = this.kindOf(segment);
      this.kind.push(lastKinds[at]!);
      this.uses[lastKinds[at]!] = (this.uses[lastKinds[at]!] ?? 0) + 1;
      this.row.push(segment.row);
      this.ms.push(segment.ms);
    }
  }

  read(start: number, end: number, within: Scope): Segment[] {
    const ledger: Segment[] = [];
    for (let at = start; at < end; at++) {
      const { part, label, name, service, slices, scope, step, caller, evidence } = this.shown[this.kind.get(at)]!;
      if (within !== 'total' && !isWithin(scope, within)) continue;
      const [ms, row] = [this.ms.get(at), this.row.get(at)];
      ledger.push({ part, label, name, service, slices, ms, scope, row, step, caller, evidence });
    }
    return ledger;
  }

  /** Adds how often each step's label is used. */
  countNames(counts: Map<string, number>): void {
    this.kinds.forEach(({ label }, kind) => {
      counts.set(label, (counts.get(label) ?? 0) + this.uses[kind]!);
    });
  }

  fold(folding: IdFolding): void {
    this.shown = this.kinds.map((kind) => ({ ...folding.foldStep(kind), evidence: folding.fold(kind.evidence) }));
  }

  private kindOf(segment: Segment): number {
    let ids = this.kindsByLabel.get(segment.label);
    if (!ids) this.kindsByLabel.set(segment.label, (ids = []));
    for (const id of ids) if (isSameKind(this.kinds[id]!, segment)) return id;
    if (ids.push(this.kinds.length) > MOST_KINDS_SEARCHED) ids.shift();
    // Field by field, so that a draft's node does not stay alive.
    const { part, label, name, service, slices, scope, step, caller, evidence } = segment;
    return this.kinds.push({ part, label, name, service, slices, scope, step, caller, evidence }) - 1;
  }
}
