/** Remembers the last few results. */
export class Recent<Value> {
  private readonly values = new Map<string, Value>();

  constructor(private readonly size: number) {}

  get(keyParts: readonly unknown[], make: () => Value): Value {
    const key = JSON.stringify(keyParts);
    const value = this.values.has(key) ? this.values.get(key)! : make();
    this.values.delete(key);
    this.values.set(key, value);
    if (this.values.size > this.size) this.values.delete(this.values.keys().next().value!);
    return value;
  }
}
