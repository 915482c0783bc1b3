/** The places in a text that may name a file. Only the server knows which of them do. */

export interface Citation {
  start: number;
  end: number;
  /** As it was written, without its line. */
  path: string;
  line?: number;
  column?: number;
}

const MOST = 1000;
const LONGEST = 1000;

const NAME = String.raw`[\p{L}\p{M}\p{N}_.@+$~%/-]`;
// Routes are often in folders such as `[id]` and `(shop)`.
const ROUTE = String.raw`(?<=/)(?:\[{1,2}[\w.-]+\]{1,2}|\([\w-]+\))`;
const PLACE = String.raw`(?::|#L)(?<line>\d{1,9})(?:[:C](?<column>\d{1,9})|-L?\d{1,9})?`;
// As the compilers of TypeScript and C# write it.
const BRACKETED = String.raw`\((?<row>\d{1,9}),(?<offset>\d{1,9})\)`;
const CITATION = new RegExp(
  [
    String.raw`File "(?<quoted>[^"\n]{1,${LONGEST}})", line (?<frame>\d{1,9})`,
    String.raw`https?://\S+`,
    `(?:file://)?(?<path>(?:${NAME}|${ROUTE}){1,${LONGEST}})(?:${PLACE}|${BRACKETED})?`,
  ].join("|"),
  "gu",
);
/** Any word could be a file's name, so one with no line needs a folder or an ending. */
const LIKE_A_FILE = /[^/]\/[^/]|^\/[^/]|\.\p{L}[\p{L}\p{N}_-]*$|^\p{Lu}\p{Ll}+file$/u;

const numberOf = (digits: string | undefined) => (digits ? Number(digits) : undefined);

export function findCitations(text: string): Citation[] {
  const citations: Citation[] = [];
  for (const { 0: whole, index, groups = {} } of text.matchAll(CITATION)) {
    const line = numberOf(groups.frame ?? groups.line ?? groups.row);
    const column = numberOf(groups.column ?? groups.offset);
    const end = index + whole.length;
    if (groups.quoted) {
      citations.push({ start: index + "File ".length, end, path: groups.quoted, line });
    } else if (groups.path) {
      const path = line ? groups.path : groups.path.replace(/\.+$/, "");
      if (/\p{L}/u.test(path) && (line || LIKE_A_FILE.test(path)))
        citations.push({
          start: index,
          end: end - groups.path.length + path.length,
          path,
          line,
          column,
        });
    }
    if (citations.length === MOST) break;
  }
  return citations;
}

function unescaped(address: string) {
  try {
    return decodeURIComponent(address);
  } catch {
    return address; // It has a percent sign of its own.
  }
}

/** What the address of a Markdown link names, unless that is a site or a part of its own page. */
export function citationOfLink(href: string): Citation | undefined {
  const address = href.replace(/^file:\/\//, "");
  if (/^(\w+:)?\/\/|^#/.test(address) || address.length > LONGEST) return undefined;
  const { path, line, column } =
    new RegExp(`^(?<path>[^#?]+?)(?:${PLACE}|[#?].*)?$`).exec(address)?.groups ?? {};
  if (!path) return undefined;
  const place = { line: numberOf(line), column: numberOf(column) };
  return { start: 0, end: href.length, path: unescaped(path), ...place };
}
