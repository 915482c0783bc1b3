import { expect, test } from "vitest";
import { joinWords, splitWords } from "./shellWords";

test("quotes group words, and any list comes back as it was", () => {
  expect(splitWords(` --model opus  -p "be \\"brief\\"" a'b c' it's`)).toEqual([
    "--model",
    "opus",
    "-p",
    'be "brief"',
    "ab c",
    "it's",
  ]);
  const words = ["", "it's", '{"a": 1}', "a\\b", "$HOME", "새 파일"];
  expect(splitWords(joinWords(words))).toEqual(words);
});
