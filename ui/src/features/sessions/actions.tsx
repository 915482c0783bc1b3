import {
  ArrowLeft,
  ArrowRight,
  Columns2,
  MessageSquare,
  MessageSquarePlus,
  Pencil,
  RotateCw,
  Square,
  SquareTerminal,
  Undo2,
  X,
} from "lucide-react";
import { create } from "zustand";
import { call, useLive } from "../../api";
import type { Input } from "../../api/commands";
import { failedWith } from "../../api/failure";
import { settingsOf, whenLive } from "../../api/live";
import { getSaved, save } from "../../api/saved";
import { rowsWith } from "../../api/tables";
import type { SessionInfo, Worktree } from "../../api/types";
import { confirm } from "../../kit/Dialog";
import { showDialog } from "../../kit/dialogs";
import { showToast } from "../../kit/toasts";
import type { Action } from "../../model/action";
import { type Agent, keyOf } from "../../model/agents";
import { agentIn, fitting, loadOffer, naming, type Offer, usualOptions } from "../../model/offer";
import {
  movableTabs,
  neighbour,
  select,
  selectSession,
  TERMINAL_TAB,
  tabsOf,
} from "../../model/selection";
import { hasEnded, isWorking } from "../../model/sessions";
import { closePanelTab, leaving, moveTab, showBeside } from "../../model/tabs";
import { withTrust } from "../projects/TrustDialog";
import { AgentChooser } from "./AgentChooser";
import { RenameDialog } from "./RenameDialog";

const useClosed = create<{ ids: string[] }>(() => ({ ids: [] }));

export async function showWhenListed(session: SessionInfo) {
  await whenLive((live) => live.sessions[session.id] && live.worktrees[session.worktree_id]);
  selectSession(session);
}

export async function addSession(
  worktree: Worktree,
  options: Omit<Input<"session.new">, "worktree_id">,
) {
  const add = () => call("session.new", { worktree_id: worktree.id, ...options });
  await showWhenListed(await withTrust(worktree.project_id, worktree.path, add));
}

/** With the options that it last had in this project. */
export async function addAgent(worktree: Worktree, agent: Agent, offer: Offer) {
  const { project_id } = worktree;
  const options = fitting(worktree.is_main, usualOptions(project_id, agent, offer));
  await addSession(worktree, { ...naming(agent), ...options });
  if (agent.kind === "chat") save(`chat:${project_id}`, keyOf(agent));
}

const chooseChat = (worktree: Worktree) =>
  showDialog("chat", (close) => (
    <AgentChooser
      title="New chat with"
      projectId={worktree.project_id}
      among={({ chats }) => chats}
      onChoose={(agent, offer) => addAgent(worktree, agent, offer)}
      close={close}
    />
  ));

async function addUsualChat(worktree: Worktree) {
  const offer = await loadOffer(worktree.project_id);
  const agent = agentIn(offer, getSaved(`chat:${worktree.project_id}`));
  await (agent?.kind === "chat" ? addAgent(worktree, agent, offer) : chooseChat(worktree));
}

async function reopen(id: string) {
  useClosed.setState(({ ids }) => ({ ids: ids.filter((other) => other !== id) }));
  await showWhenListed(await call("session.reopen", { id }));
}

export async function closeSession(session: SessionInfo) {
  const { id, name, worktree_id } = session;
  const live = useLive.getState();
  const moveOn = leaving(worktree_id, id);
  const ask = (why: string) => confirm(`Close ${name}?`, why, "Close session");

  const endsPrograms = session.kind === "terminal" && session.pid !== null;
  const holdsSomething = endsPrograms || session.conversation_id !== null;
  const asks = holdsSomething && settingsOf(live)?.config.settings.confirmSessionTabDeletion;
  const stops = endsPrograms || isWorking(session);
  const why = stops
    ? "Everything running in it will be ended."
    : "You can reopen it from the + menu.";
  if (asks && !(await ask(why))) return;
  try {
    await call("session.close", { id, confirmed: asks && stops });
  } catch (error) {
    if (!failedWith(error, "needs_consent")) throw error;
    if (!(await ask(error.message))) return;
    await call("session.close", { id, confirmed: true });
  }
  moveOn();
  useClosed.setState(({ ids }) => ({ ids: [...ids, id] }));
  showToast({ message: `Closed ${name}`, undo: () => reopen(id) });
}

export const newChat: Action = {
  id: "new-chat",
  title: "New chat",
  icon: MessageSquare,
  shortcut: { code: "KeyT" },
  on: ({ worktree }) => worktree && !worktree.missing && (() => addUsualChat(worktree)),
};

const newChatWith: Action = {
  id: "new-chat-with",
  title: "New chat with…",
  icon: MessageSquarePlus,
  on: ({ worktree }) => worktree && !worktree.missing && (() => chooseChat(worktree)),
};

export const newShell: Action = {
  id: "new-shell",
  title: "New shell",
  icon: SquareTerminal,
  on: ({ worktree }) =>
    worktree && !worktree.missing && (() => addSession(worktree, { shell: true })),
};

const stopAgent: Action = {
  id: "stop-the-agent",
  title: "Stop the agent",
  icon: Square,
  on: ({ session }) =>
    session && isWorking(session) && (() => call("session.interrupt", { id: session.id })),
};

export function startAgain({ id, worktree_id, error }: SessionInfo) {
  return error?.code === "set_up"
    ? call("worktree.setUp", { worktree_id })
    : call("session.start", { id });
}

export const restartSession: Action = {
  id: "restart-terminal",
  title: "Restart or resume this terminal",
  icon: RotateCw,
  shortcut: { code: "KeyR", shift: true },
  on: ({ worktree, tab, session }) => {
    const inWorktree = rowsWith(useLive.getState().sessions, "worktree_id", worktree?.id);
    const shown = tab === TERMINAL_TAB ? inWorktree.find(({ fixed }) => fixed) : session;
    return shown && hasEnded(shown) && (() => startAgain(shown));
  },
};

export const renameSession: Action = {
  id: "rename-session",
  title: "Rename session…",
  icon: Pencil,
  on: ({ session }) =>
    session &&
    (() => showDialog("rename", (close) => <RenameDialog session={session} close={close} />)),
};

const stepTab =
  (step: number): Action["on"] =>
  ({ worktree, tab }) =>
    worktree &&
    (() => select(worktree.id, neighbour(tabsOf(useLive.getState(), worktree.id), tab, step)));

const shiftTab =
  (step: number): Action["on"] =>
  ({ worktree, tab = "" }) => {
    const tabs = worktree ? movableTabs(useLive.getState(), worktree.id) : [];
    const onto = tabs.includes(tab) ? tabs[tabs.indexOf(tab) + step] : undefined;
    return worktree && onto !== undefined && (() => moveTab(worktree.id, tab, onto));
  };

export const sideBySide: Action = {
  id: "show-side-by-side",
  title: "Show side by side",
  icon: Columns2,
  on: ({ session }) => session && (() => showBeside(session)),
};

export const sessionActions: Action[] = [
  newChat,
  newChatWith,
  newShell,
  stopAgent,
  restartSession,
  renameSession,
  {
    id: "close-session",
    title: "Close session",
    icon: X,
    shortcut: { code: "KeyW", shift: true },
    on: ({ worktree, tab, session }) =>
      session
        ? () => closeSession(session)
        : worktree && !!tab?.includes(":") && (() => closePanelTab(worktree.id, tab)),
  },
  {
    id: "reopen-closed-session",
    title: "Reopen closed session",
    icon: Undo2,
    on: () => {
      const id = useClosed.getState().ids.at(-1);
      return id !== undefined && (() => reopen(id));
    },
  },
  {
    id: "next-tab",
    title: "Next tab",
    icon: ArrowRight,
    shortcut: { code: "BracketRight" },
    on: stepTab(1),
  },
  {
    id: "previous-tab",
    title: "Previous tab",
    icon: ArrowLeft,
    shortcut: { code: "BracketLeft" },
    on: stepTab(-1),
  },
  { id: "move-tab-left", title: "Move tab left", icon: ArrowLeft, on: shiftTab(-1) },
  { id: "move-tab-right", title: "Move tab right", icon: ArrowRight, on: shiftTab(1) },
  sideBySide,
];
