/** One test on a request, as typed in the filter box. `key` is a label, a metric or a field such as `inputTokens`. */
export interface Condition {
  readonly key: string;
  readonly op: '=' | '!=' | '<' | '<=' | '>' | '>=';
  readonly value: string | number;
}
