/** The composer's pickers: `/` for commands and `@` for files. */

import type { Completion, CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import type { EditorState } from "@codemirror/state";
import { call } from "../../api";
import { showDialog } from "../../kit/dialogs";
import { can } from "../../model/agents";
import { currentCatalog, type Place } from "./catalog";
import { NewCommandDialog } from "./NewCommandDialog";

async function commands(place: Place, typed: string): Promise<Completion[]> {
  const { agent, worktreeId = "" } = place;
  if (!agent?.asks) return [];
  const wanted = typed.toLowerCase();
  const rank = ({ name, description }: { name: string; description: string }) =>
    [
      name === wanted,
      name.startsWith(wanted),
      name.includes(wanted),
      description.toLowerCase().includes(wanted),
    ].indexOf(true);
  const found = (await currentCatalog(place)).commands
    .filter((command) => rank(command) >= 0)
    .sort((a, b) => rank(a) - rank(b))
    .map(({ name, description, argument_hint }) => ({
      label: `/${name}`,
      displayLabel: `/${name} ${argument_hint.replace(/(.{30}).{2,}/, "$1…")}`.trim(),
      detail: description,
      apply: `/${name} `,
    }));
  const create: Completion = {
    label: "New command…",
    detail: "Save a prompt under a name",
    apply: (view) =>
      showDialog<string>("command", (close) => (
        <NewCommandDialog worktreeId={worktreeId} initial={typed} close={close} />
      )).then((name) => {
        if (!name) return;
        const insert = `/${name} `;
        const changes = { from: 0, to: typed.length + 1, insert };
        view.dispatch({ changes, selection: { anchor: insert.length } });
      }),
  };
  return can(agent, "custom_commands") ? [...found, create] : found;
}

async function files({ worktreeId = "", folder }: Place, text: string): Promise<Completion[]> {
  const paths = await call("composer.files", { worktree_id: worktreeId, folder, text });
  return paths.map((path) => ({
    label: `@${path}`,
    displayLabel: path,
    apply: /^[\w./-]*\w$/.test(path) ? `@${path} ` : `@"${path}" `,
  }));
}

export const isCommandName = (text: string) => /^\/[^/\s]*$/.test(text);

/** The word before the cursor, if it calls for a picker. */
export function pickerWord(state: EditorState) {
  const { head } = state.selection.main;
  const [text = ""] = /\S*$/.exec(state.sliceDoc(Math.max(0, head - 200), head)) ?? [];
  const from = head - text.length;
  const isCommand = from === 0 && isCommandName(text);
  const source = isCommand ? commands : text.startsWith("@") ? files : null;
  return source && { from, typed: text.slice(1), source };
}

export async function complete(
  place: Place,
  context: CompletionContext,
): Promise<CompletionResult | null> {
  const word = pickerWord(context.state);
  if (!word || !place.worktreeId) return null;
  const options = await word.source(place, word.typed).catch(() => null);
  return options ? { from: word.from, options, filter: false } : null;
}
