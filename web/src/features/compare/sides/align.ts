/** What each of two runs has of one thing. */
export type Both<T> = [T | undefined, T | undefined];

export interface Aligned<T> {
  key: string;
  /** The first run's, or else the second's. */
  either: T;
  both: Both<T>;
}

/** Pairs two lists by name, in the order of the first. Items of one name are paired in their order. */
export function align<T>(lists: Both<readonly T[]>, nameOf: (item: T) => string): Aligned<T>[] {
  const rows = new Map<string, Aligned<T>>();
  lists.forEach((list = [], side) => {
    const seen = new Map<string, number>();
    for (const item of list) {
      const name = nameOf(item);
      const earlier = seen.get(name) ?? 0;
      seen.set(name, earlier + 1);
      const key = `${earlier} ${name}`;
      const row = rows.get(key) ?? { key, either: item, both: [undefined, undefined] };
      row.both[side] = item;
      rows.set(key, row);
    }
  });
  return [...rows.values()];
}

export function each<T, U>([a, b]: Both<T>, pick: (item: T) => U | undefined): Both<U> {
  return [a === undefined ? undefined : pick(a), b === undefined ? undefined : pick(b)];
}
