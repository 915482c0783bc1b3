import { expect, test } from "vitest";
import { citationOfLink, findCitations } from "./citations";

const found = (text) =>
  findCitations(text).map(({ start, end, path, line, column }) =>
    [text.slice(start, end), path, line, column].filter(Boolean),
  );

test.each([
  ["See src/App.vue:14.", [["src/App.vue:14", "src/App.vue", 14]]],
  ["It is in README.md.", [["README.md", "README.md"]]],
  ["at run (/w/a.js:3:9)", [["/w/a.js:3:9", "/w/a.js", 3, 9]]],
  ['  File "my app/é.py", line 7, in f', [['"my app/é.py", line 7', "my app/é.py", 7]]],
  ["a.ts(4,2): error", [["a.ts(4,2)", "a.ts", 4, 2]]],
  ["tests/a.py::test_b", [["tests/a.py", "tests/a.py"]]],
  [
    "app/(shop)/[id]/page.tsx:2-9",
    [["app/(shop)/[id]/page.tsx:2-9", "app/(shop)/[id]/page.tsx", 2]],
  ],
  [
    "Makefile and .env",
    [
      ["Makefile", "Makefile"],
      [".env", ".env"],
    ],
  ],
  ["https://example.com/a.py:3 at 10:30, v1.2 of it", []],
])("%s", (text, expected) => expect(found(text)).toEqual(expected));

test.each([
  ["app.py:14", { path: "app.py", line: 14 }],
  ["my%20app/a.py#L3-L9", { path: "my app/a.py", line: 3 }],
  ["file:///w/a.py:3:4", { path: "/w/a.py", line: 3, column: 4 }],
  ["../100%.md#install", { path: "../100%.md", line: undefined }],
])("a link to %s", (href, place) => expect(citationOfLink(href)).toMatchObject(place));

test.each(["https://example.com/a.png", "//example.com/a.png", "#top", ""])(
  "%s names no file",
  (href) => expect(citationOfLink(href)).toBeUndefined(),
);
