import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import { viewOfTool } from "./views";

function render(fields) {
  const tool = { id: "1", name: "any", input: {}, patch: [], text: "", at: 0, ...fields };
  const View = viewOfTool(tool);
  return renderToStaticMarkup(<View tool={tool} />);
}

test("an edit is shown from its summary and patch alone", () => {
  const patch = [{ old_start: 1, new_start: 1, lines: ["-cat", "+dog"] }];
  const html = render({ category: "edit", status: "done", summary: "pets.txt", patch });
  for (const part of ["pets.txt", "cat", "dog"]) expect(html).toContain(part);
});

test("a command shows its last lines only while it runs", () => {
  const text = Array.from({ length: 20 }, (_, at) => `line${at}.`).join("\n");
  const command = { category: "execute", summary: "make", text };
  expect(render({ ...command, status: "running" })).toContain("line19.");
  expect(render({ ...command, status: "running" })).not.toContain("line1.");
  expect(render({ ...command, status: "done" })).not.toContain("line19.");
});

test("a subagent's edit that an earlier version stored with no patch still shows its lines", () => {
  const input = { file_path: "pets.txt", old_string: "cat", new_string: "dog" };
  const html = render({ category: "edit", status: "done", summary: "pets.txt", input });
  for (const part of ["cat", "dog"]) expect(html).toContain(part);
});
