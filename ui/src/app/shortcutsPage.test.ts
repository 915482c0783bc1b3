import { expect, test, vi } from "vitest";
import { KEYS } from "../features/changes/useKeys";
import { IN_A_CHAT } from "../features/palette/ShortcutList";
import { shortcutLabel, TERMINAL_KEYS } from "../kit/keys";
import { ACTIONS } from "./actions";

// Some of the modules that hold actions listen to the page as they load.
vi.hoisted(() => {
  const listener = { addEventListener() {} };
  vi.stubGlobal("addEventListener", listener.addEventListener);
  vi.stubGlobal("document", listener);
  vi.stubGlobal("matchMedia", () => listener);
  vi.stubGlobal("navigator", { userAgent: "Linux" });
});

const INTRODUCTION = `# Shortcuts

On macOS, use ⌘ for Ctrl. In a terminal on Linux, always add Shift, since plain Ctrl keys go to its
program. The palette has every action that applies, and **Keyboard shortcuts** changes their keys.
`;

const IN_A_TERMINAL = [
  ...Object.entries(TERMINAL_KEYS).map(([does, code]) => [
    does.replace(/^./, (first) => first.toUpperCase()),
    shortcutLabel({ code, shift: true }, false),
  ]),
  ["New line in an agent's prompt", "Shift+Enter"],
  ["Open a link or a file", "Ctrl+click"],
  ["Select in a program that uses the mouse", "Shift+drag"],
];

test("the manual's table follows the keys; `scripts/test ui --update` rewrites it", async () => {
  const anywhere = Object.values(ACTIONS)
    .flat()
    .flatMap(({ title, shortcut }) => (shortcut ? [[title, shortcutLabel(shortcut, false)]] : []));
  const places = {
    Anywhere: anywhere,
    Composer: IN_A_CHAT,
    Diff: Object.entries(KEYS),
    Terminal: IN_A_TERMINAL,
  };
  const rows = Object.entries(places).flatMap(([place, keys]) =>
    keys.map(([does, key], at) => `| ${at ? "" : place} | ${does} | \`${key}\` |`),
  );
  const page = [INTRODUCTION, "| Where | Action | Key |", "|---|---|---|", ...rows, ""].join("\n");
  await expect(page).toMatchFileSnapshot("../../../docs/shortcuts.md");
});
