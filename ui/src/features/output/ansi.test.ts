import { expect, test } from "vitest";
import { firstFailure, OutputReader, textOf } from "./ansi";

const read = (text: string) => new OutputReader().add(text);

test("colours last across lines, and other codes leave no trace", () => {
  const text = "a\x1b[1;31mb\nc\x1b[22;38;5;46md\x1b[0m\x1b]8;;http://x\x07<b>\x1b[2K\x07\n";
  expect(read(text)).toEqual([
    [{ text: "a" }, { text: "b", bold: true, hue: "red" }],
    [
      { text: "c", bold: true, hue: "red" },
      { text: "d", bold: false, dim: false, hue: "green" },
      { text: "<b>" },
    ],
  ]);
});

test("the parts of one code are not taken for codes of their own", () => {
  const styleAfter = (codes: string) => read(`\x1b[31m\x1b[${codes}mx`)[0]?.[0];
  const red = { text: "x", hue: "red" };
  for (const codes of ["58;5;1", "58;2;0;32;3", "58:5:1", "58:2::0:32:3", "59", ">4;2"])
    expect(styleAfter(codes), codes).toEqual(red);
  expect(styleAfter("58;5;0;1")).toEqual({ ...red, bold: true });
  expect(styleAfter("4:3")).toEqual({ ...red, underline: true });
  expect(styleAfter("4;4:0")).toEqual({ ...red, underline: false });
  for (const green of ["38:5:46", "38:2:0:255:0", "38:2::0:255:0", "38:2:1:0:255:0"])
    expect(styleAfter(`${green};1`), green).toEqual({ text: "x", hue: "green", bold: true });
});

test("a progress line shows its last state, and CRLF is one line end", () => {
  expect(read("10%\r20%\r\x1b[K100%\r\nnext\r").map(textOf)).toEqual(["100%", "next"]);
});

test("output reads the same wherever it is cut", () => {
  const text = "\x1b[38;2;250;40;40mred\r\nstill\x1b[39m\n1%\r2%\nlast";
  for (let at = 0; at <= text.length; at++) {
    const reader = new OutputReader();
    reader.add(text.slice(0, at), "not kept");
    expect(reader.add(text.slice(at))).toEqual(read(text));
  }
});

test("a very long line is split into rows that lose nothing", () => {
  const rows = read(`\x1b[32m${"x".repeat(4500)}`).map(textOf);
  expect(rows.map((row) => row.length)).toEqual([2000, 2000, 500]);
});

test("the first failure is not the command, nor a count of none", () => {
  const text = "$ grep ERROR log\n0 errors, 0 failed\nsrc/a.ts(3,1): error TS2304: no\nFAILED b";
  expect(firstFailure(read(text))).toBe(2);
  expect(firstFailure(read("fine\n\x1b[31mbad"))).toBe(1);
  expect(firstFailure(read("fine"))).toBe(-1);
});
