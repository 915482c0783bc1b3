/** Finding files by a few letters of their paths. A key must be answered among 100,000 of them. */

interface Names {
  lower: string[];
  /** Where the file's own name starts in each. */
  starts: Uint16Array;
  /** The last query and all that fitted it. A longer query can only fit fewer. */
  last?: { query: string; fitting: Uint32Array };
}

const prepared = new WeakMap<readonly string[], Names>();

/** It takes longer than a search, so call it before the first key. */
export function prepare(paths: readonly string[]): Names {
  let names = prepared.get(paths);
  if (!names) {
    const lower = paths.map((path) => path.toLowerCase());
    names = { lower, starts: Uint16Array.from(lower, (path) => path.lastIndexOf("/") + 1) };
    prepared.set(paths, names);
  }
  return names;
}

function hasInOrder(path: string, letters: string[], from: number) {
  let at = from;
  for (const letter of letters) {
    at = path.indexOf(letter, at) + 1;
    if (!at) return false;
  }
  return true;
}

/** Less is better: the name's start, the name, the path, then its letters with gaps between. */
function fitOf(path: string, start: number, word: string, letters: string[]) {
  const inName = path.indexOf(word, start);
  if (inName >= 0) return inName === start ? 0 : 1;
  if (path.includes(word)) return 2;
  if (!hasInOrder(path, letters, 0)) return Infinity;
  return hasInOrder(path, letters, start) ? 3 : 4;
}

/** The best few that fit every word. Of equal fits, the shorter path comes first. */
export function bestByName(paths: readonly string[], text: string, most: number): string[] {
  const names = prepare(paths);
  const query = text.toLowerCase().trim();
  const words = query.split(/\s+/).map((word) => ({ word, letters: word.split("") }));
  const among = names.last && query.startsWith(names.last.query) ? names.last.fitting : undefined;
  const fitting = new Uint32Array(among?.length ?? paths.length);
  const best: { index: number; rank: number }[] = [];
  let count = 0;
  let worst = Infinity;
  for (let at = 0; at < fitting.length; at++) {
    const index = among ? (among[at] as number) : at;
    const path = names.lower[index] as string;
    let rank = path.length;
    for (const { word, letters } of words)
      rank += 10_000 * fitOf(path, names.starts[index] as number, word, letters);
    if (rank === Infinity) continue;
    fitting[count++] = index;
    if (rank >= worst) continue;
    best.splice(best.findLastIndex((other) => other.rank <= rank) + 1, 0, { index, rank });
    if (best.length > most) best.pop();
    if (best.length === most) worst = best.at(-1)?.rank ?? worst;
  }
  names.last = { query, fitting: fitting.subarray(0, count) };
  return best.map(({ index }) => paths[index] as string);
}

/** Takes the line off `app.py:14`, also while it is still being typed. */
export function splitLine(text: string) {
  const [, name = text, line, column] = /^(.*?):(\d*)(?::(\d*))?\s*$/.exec(text) ?? [];
  return { name, line: Number(line) || undefined, column: Number(column) || undefined };
}
