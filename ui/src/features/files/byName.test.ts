import { expect, test } from "vitest";
import { bestByName, splitLine } from "./byName";

const PATHS = ["a/p/p.txt", "app/x.py", "src/myApp.ts", "src/deep/App.vue", "src/App.vue", "z.md"];

test("the start of a name beats the name, a folder, and letters with gaps", () => {
  expect(bestByName(PATHS, "app", 9)).toEqual([
    "src/App.vue",
    "src/deep/App.vue",
    "src/myApp.ts",
    "app/x.py",
    "a/p/p.txt",
  ]);
  expect(bestByName(PATHS, "app deep", 9)).toEqual(["src/deep/App.vue"]);
});

test("the best few are the start of the whole ranking", () => {
  for (const query of ["", "s", "sr", "src v", "src", "z", "zz", "z", "a"])
    expect(bestByName(PATHS, query, 2)).toEqual(bestByName([...PATHS], query, 9).slice(0, 2));
});

test("a line may follow the name", () => {
  expect(splitLine("app.py:14:2")).toEqual({ name: "app.py", line: 14, column: 2 });
  expect(splitLine("app.py:")).toEqual({ name: "app.py" });
});
