/** Parts of long lists. */

/** Which rows of a long list are asked for. */
export interface Window {
  readonly from: number;
  readonly count: number;
}

/** The rows that were asked for, out of `total`. */
export interface Rows<Row> {
  readonly total: number;
  readonly from: number;
  readonly rows: readonly Row[];
}

/** The first few of `total`. */
export interface Capped<Item> {
  readonly total: number;
  readonly items: readonly Item[];
}
