import { renderToStaticMarkup } from "react-dom/server";
import { expect, test, vi } from "vitest";
import { Asking } from "./NeedsYou";
import { RequestCard } from "./RequestCard";

vi.hoisted(() => vi.stubGlobal("addEventListener", () => {}));
vi.mock("../../kit/onDemand", async () => {
  const { ProposedChange } = await import("./ProposedChange");
  return { onDemand: () => ProposedChange };
});

const session = {
  id: "s",
  kind: "chat",
  name: "Chat",
  path: "/shop",
  state: "waiting",
  requests: [],
};
const blank = { id: "r", kind: "permission", detail: "", input: {}, grants: [], questions: [] };

function words(Card, fields) {
  const html = renderToStaticMarkup(<Card session={session} request={{ ...blank, ...fields }} />);
  return html.replace(/<[^>]*>/g, " ");
}

test("Needs you says where a command runs", () => {
  const said = words(Asking, { category: "execute", text: "rm -r a", detail: "It runs in /home." });
  for (const part of ["It runs in /home.", "Allow"]) expect(said).toContain(part);
});

test("Needs you tells a deleted file from an emptied one", () => {
  const change = { creates: false, patch: [{ old_start: 1, new_start: 0, lines: ["-x"] }] };
  expect(words(Asking, { category: "edit", tool: "Delete", text: "a", change })).toContain(
    "Delete",
  );
});

const call = (input) => {
  const text = `db ${JSON.stringify(input).slice(0, 2000)}`;
  return { category: "other", tool: "db", text, input };
};

test.each([
  { category: "other", tool: "Cell", text: "a.ipynb", input: { at: "a.ipynb", source: "DROP" } },
  call({ sql: `${"SELECT 1;".repeat(300)}DROP` }),
])(
  "a call of $tool whose text leaves something out is allowed only where all is shown",
  (asked) => {
    expect(words(Asking, asked)).not.toContain("Allow");
    expect(words(RequestCard, asked)).toContain("DROP");
  },
);

test("a call whose text has all of its input is allowed from Needs you", () => {
  expect(words(Asking, call({ sql: "DROP", in: "shop" }))).toContain("Allow");
});
