/** Turns what a program printed into lines of styled text. Only colours and weights get through. */

export interface Style {
  /** One of `HUES`, which the theme colours. */
  hue?: string;
  back?: string;
  bold?: boolean;
  dim?: boolean;
  italic?: boolean;
  underline?: boolean;
}

export interface Span extends Style {
  text: string;
}

export type Line = Span[];

const HUES = ["grey", "red", "green", "amber", "blue", "magenta", "cyan", undefined];
/** A longer line goes on in the next row, so that no row takes long to lay out. */
const ROW_CHARACTERS = 2000;
const TOKEN =
  // biome-ignore lint/suspicious/noControlCharactersInRegex: these are a terminal's codes
  /\x1b\[([0-?]*)[ -/]*([@-~])|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)?|\x1b[ -/]*[0-~]?|[\x00-\x08\x0b-\x1f\x7f-\x9f]/g;
const FAILURE =
  /\b(FAIL(ED|URES?)?|ERRORS?)\b|\b[Ee]rror(\[\w+\]| TS\d+)?:|\d:\d+ +error |^\s*(✗|✖|✘|×|not ok )|^Traceback |panicked at |\.{3}Failed$/;

/** The theme's nearest hue, which can be read in light and dark alike. */
function hueOf(red: number, green: number, blue: number) {
  const [least, most] = [Math.min(red, green, blue), Math.max(red, green, blue)];
  if (most - least < 40) return most < 170 ? "grey" : undefined;
  const bit = (part: number) => Number(part > (least + most) / 2);
  return HUES[bit(red) + 2 * bit(green) + 4 * bit(blue)];
}

/** Takes the rest of a 256-colour or RGB code off the list. */
function extendedHue(codes: number[]) {
  if (codes.shift() === 2) return hueOf(codes.shift() ?? 0, codes.shift() ?? 0, codes.shift() ?? 0);
  const index = codes.shift() ?? 0;
  if (index < 16) return HUES[index % 8];
  if (index > 231) return index < 249 ? "grey" : undefined;
  const part = (place: number) => (Math.floor((index - 16) / place) % 6) * 51;
  return hueOf(part(36), part(6), part(1));
}

const SWITCHES: Record<number, Style> = {
  1: { bold: true },
  2: { dim: true },
  3: { italic: true },
  4: { underline: true },
  22: { bold: false, dim: false },
  23: { italic: false },
  24: { underline: false },
};

const UNDERLINE_COLOUR = 58;

/** Gives a code whose parts are joined by colons as its like with semicolons. */
function plainCodes(parameter: string): number[] {
  const [code = 0, ...parts] = parameter.split(":").map(Number);
  if (code === 4) return [parts[0] === 0 ? 24 : 4];
  if (parts[0] === 2 && parts.length > 4) parts.splice(1, 1); // It names a colour space.
  return code % 10 === 8 ? [code, ...parts.slice(0, 4)] : [code];
}

function restyled(before: Style, parameters: string): Style {
  if (/^[<-?]/.test(parameters)) return before; // A terminal's private setting, and no style.
  let style = before;
  const codes = parameters.split(";").flatMap(plainCodes);
  for (let code = codes.shift(); code !== undefined; code = codes.shift()) {
    const tens = Math.floor(code / 10);
    const layer = tens === 3 || tens === 9 ? "hue" : tens === 4 || tens === 10 ? "back" : undefined;
    if (code === UNDERLINE_COLOUR) extendedHue(codes);
    else if (!layer) style = code === 0 ? {} : { ...style, ...SWITCHES[code] };
    else style = { ...style, [layer]: code % 10 === 8 ? extendedHue(codes) : HUES[code % 10] };
  }
  return style;
}

/** Adds the rows of one line, and returns the style that it leaves. */
function readLine(raw: string, before: Style, rows: Line[]): Style {
  let [style, at, isOverwritten] = [before, 0, false];
  let spans: Span[] = [];
  const add = (text: string) => {
    if (!text) return;
    if (isOverwritten) spans = [];
    isOverwritten = false;
    spans.push({ ...style, text });
  };
  for (const { 0: token, 1: parameters = "", 2: command, index } of raw.matchAll(TOKEN)) {
    add(raw.slice(at, index));
    at = index + token.length;
    if (command === "m") style = restyled(style, parameters);
    else if (token === "\r" || (command === "G" && Number(parameters) < 2)) isOverwritten = true;
  }
  add(raw.slice(at));

  let [row, room] = [[] as Line, ROW_CHARACTERS];
  rows.push(row);
  for (const span of spans) {
    for (let from = 0; from < span.text.length; ) {
      if (room === 0) {
        [row, room] = [[], ROW_CHARACTERS];
        rows.push(row);
      }
      const text = span.text.slice(from, from + room);
      row.push({ ...span, text });
      from += text.length;
      room -= text.length;
    }
  }
  return style;
}

/** Reads output as it comes. Finished lines are read once. */
export class OutputReader {
  private rows: Line[] = [];
  private style: Style = {};
  private unfinished = "";

  /** Returns all lines so far. `end` is shown after them, and is not kept. */
  add(text: string, end = ""): Line[] {
    const lines = (this.unfinished + text).split("\n");
    this.unfinished = lines.pop() ?? "";
    for (const line of lines) this.style = readLine(line, this.style, this.rows);
    const rows = [...this.rows];
    let { style } = this;
    const rest = (this.unfinished + end).replace(/\n$/, "");
    for (const line of rest ? rest.split("\n") : []) style = readLine(line, style, rows);
    return rows;
  }
}

export const textOf = (line: Line) => line.map(({ text }) => text).join("");

/** The first line that tells of a failure, or else the first in red. It is -1 if there is none. */
export function firstFailure(lines: Line[]): number {
  const worded = lines.findIndex((line) => {
    const text = textOf(line);
    return !text.startsWith("$ ") && FAILURE.test(text);
  });
  const isRed = ({ hue, back }: Span) => hue === "red" || back === "red";
  return worded >= 0 ? worded : lines.findIndex((line) => line.some(isRed));
}
