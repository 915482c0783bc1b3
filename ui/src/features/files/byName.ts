/** Finding files by a few letters of their paths. A key must be answered among 100,000 of them. */

/** Loops over one array of codes are several times as fast as the methods of so many strings. */
interface Names {
  /** All the paths in lower case, one after another. */
  codes: Uint16Array;
  /** Where each path starts, and at last where they end. */
  starts: Uint32Array;
  /** Where each file's own name starts. */
  nameStarts: Uint32Array;
}

const SLASH = "/".charCodeAt(0);
const NO_FIT = 100;
/** More than any path is long. */
const PER_FIT = 10_000;

const prepared = new WeakMap<readonly string[], Names>();

function codesOf(text: string) {
  const codes = new Uint16Array(text.length);
  for (let at = 0; at < text.length; at++) codes[at] = text.charCodeAt(at);
  return codes;
}

/** It takes longer than a search, so call it before the first key. */
export function prepare(paths: readonly string[]): Names {
  const known = prepared.get(paths);
  if (known) return known;
  const codes = codesOf([...paths, ""].join("\0").toLowerCase());
  const starts = new Uint32Array(paths.length + 1);
  const nameStarts = new Uint32Array(paths.length + 1);
  for (let at = 0, index = 0; at < codes.length; at++) {
    if (codes[at] === 0) starts[++index] = at + 1;
    if (codes[at] === 0 || codes[at] === SLASH) nameStarts[index] = at + 1;
  }
  const names = { codes, starts, nameStarts };
  prepared.set(paths, names);
  return names;
}

function isAt(codes: Uint16Array, word: Uint16Array, start: number) {
  let length = 0;
  while (length < word.length && codes[start + length] === word[length]) length++;
  return length === word.length;
}

/** Less is better: the name's start, the name, the path, then its letters with gaps between. */
function fitOf({ codes, starts, nameStarts }: Names, index: number, word: Uint16Array) {
  const start = starts[index] as number;
  const name = nameStarts[index] as number;
  if (isAt(codes, word, name)) return 0;
  // From the end, to find the last place at which its letters can begin.
  let last = (starts[index + 1] as number) - 1;
  for (let letter = word.length - 1; letter >= 0; letter--) {
    const code = word[letter];
    do last--;
    while (last >= start && codes[last] !== code);
    if (last < start) return NO_FIT;
  }
  for (let at = last; at >= start; at--) if (isAt(codes, word, at)) return at >= name ? 1 : 2;
  return last >= name ? 3 : 4;
}

/** The best few that fit every word. Of equal fits, the shorter path comes first. */
export function bestByName(paths: readonly string[], text: string, most: number): string[] {
  const names = prepare(paths);
  const words = text.toLowerCase().trim().split(/\s+/).map(codesOf);
  const best: { index: number; rank: number }[] = [];
  let worst = NO_FIT * PER_FIT;
  for (let index = 0; index < paths.length; index++) {
    let rank = (names.starts[index + 1] as number) - (names.starts[index] as number);
    for (let word = 0; word < words.length && rank < worst; word++)
      rank += PER_FIT * fitOf(names, index, words[word] as Uint16Array);
    if (rank < worst) worst = admit(best, { index, rank }, most) ?? worst;
  }
  return best.map(({ index }) => paths[index] as string);
}

/** Once the list is full, it returns the rank to beat. */
function admit<Entry extends { rank: number }>(best: Entry[], entry: Entry, most: number) {
  best.splice(best.findLastIndex(({ rank }) => rank <= entry.rank) + 1, 0, entry);
  best.splice(most);
  return best[most - 1]?.rank;
}

/** Takes the line off `app.py:14`, also while it is still being typed. */
export function splitLine(text: string) {
  const [, name = text, line, column] = /^(.*?):(\d*)(?::(\d*))?\s*$/.exec(text) ?? [];
  return { name, line: Number(line) || undefined, column: Number(column) || undefined };
}
