/** An argument list as one line, quoted as in a shell. */

const WORD = /(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|\S)+/gs;
const QUOTED = /"((?:\\.|[^"\\])*)"|'([^']*)'|\\(.)/gs;

export const splitWords = (line: string): string[] =>
  (line.match(WORD) ?? []).map((word) =>
    word.replace(
      QUOTED,
      (_, double, single, escaped) => double?.replace(/\\(["\\])/g, "$1") ?? single ?? escaped,
    ),
  );

export const quoteWord = (word: string) =>
  /^[\p{L}\p{N}_@%+=:,./~-]+$/u.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

export const joinWords = (words: string[]) => words.map(quoteWord).join(" ");
