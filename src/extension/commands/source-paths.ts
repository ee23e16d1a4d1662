/** Matching a path that was recorded on another machine, or in a container, to the files of a workspace. */

/** The names along a path or a file URL, from either kind of system. None leads upward. */
export function segmentsOf(path: string): string[] {
  const plain = path.replace(/^[a-z][a-z0-9+.-]+:\/\/[^/]*/i, '');
  return plain.split(/[\\/]/).filter((name) => name !== '' && name !== '.' && name !== '..');
}

/** Replaces the longest recorded prefix that has a mapping. */
export function applyMappings(segments: readonly string[], mappings: Record<string, string>): readonly string[] {
  const [match] = Object.entries(mappings)
    .map(([from, to]) => ({ from: segmentsOf(from), to: segmentsOf(to) }))
    .filter(({ from }) => from.every((name, index) => segments[index] === name))
    .sort((a, b) => b.from.length - a.from.length);
  return match ? [...match.to, ...segments.slice(match.from.length)] : segments;
}

/** The candidates that share the longest ending with the recorded path. */
export function bestMatches<T extends { path: string }>(segments: readonly string[], candidates: readonly T[]): T[] {
  const lengths = candidates.map(({ path }) => {
    const names = segmentsOf(path);
    let shared = 0;
    while (shared < segments.length && names.at(-1 - shared) === segments.at(-1 - shared)) shared++;
    return shared;
  });
  const longest = lengths.reduce((a, b) => Math.max(a, b), 1);
  return candidates.filter((_, index) => lengths[index] === longest);
}
