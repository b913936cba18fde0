export const REMEMBERED = 10_000;

/** A map that forgets what is oldest, so that a long connection takes no more room than a short one. */
export class Recent<Key, Value> {
  private young = new Map<Key, Value>();
  private old = new Map<Key, Value>();

  get(key: Key): Value | undefined {
    return this.young.get(key) ?? this.old.get(key);
  }

  set(key: Key, value: Value): void {
    if (this.young.size === REMEMBERED) [this.old, this.young] = [this.young, new Map()];
    this.young.set(key, value);
  }
}
