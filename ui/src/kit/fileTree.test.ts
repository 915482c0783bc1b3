import { expect, test } from "vitest";
import { fileTree, foldersAbove, visibleRows } from "./fileTree";

const tree = fileTree(["a.md", "src/app/f10.ts", "src/app/f2.ts", "src/app/ui/x.ts", "docs/a.md"]);
const drawn = (isOpen) =>
  visibleRows(tree, isOpen).map(({ depth, name }) => " ".repeat(depth) + name);

test("folders come first, and one that holds only another is joined with it", () => {
  expect(drawn(() => false)).toEqual(["docs", "src/app", "a.md"]);
  const open = foldersAbove("src/app/ui/x.ts");
  expect(drawn((folder) => open.includes(folder))).toEqual([
    "docs",
    "src/app",
    " ui",
    "  x.ts",
    " f2.ts",
    " f10.ts",
    "a.md",
  ]);
});
