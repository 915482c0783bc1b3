/** Actions on whole conversations: fork, move, export, and bring back an earlier one. */

import { Download, FolderInput, GitBranch, GitFork, History, SquareTerminal } from "lucide-react";
import { useState } from "react";
import { call, useLive } from "../../api";
import { saveFile } from "../../api/bridge";
import type { SessionInfo, Worktree } from "../../api/types";
import { useQuery } from "../../api/useQuery";
import { Chooser, entry } from "../../kit/Chooser";
import { type Close, showDialog } from "../../kit/dialogs";
import { formatDuration } from "../../kit/format";
import type { Action } from "../../model/action";
import { allWorktrees, projectName, worktreeName } from "../../model/selection";
import { showWhenListed } from "../sessions/actions";
import { forkChat } from "./forking";

const ago = (at: number) => `${formatDuration(Date.now() / 1000 - at)} ago`;

function Earlier({ worktree, close }: { worktree: Worktree; close: Close }) {
  const [query, setQuery] = useState("");
  const place = { worktree_id: worktree.id };
  const closed = useQuery("session.closed", place);
  const plain = useQuery("chat.conversations", place);
  const ours = closed.data?.map(({ id, name, closed_at }) =>
    entry(id, <History />, name, ago(closed_at), async () =>
      showWhenListed(await call("session.reopen", { id })),
    ),
  );
  const theirs = plain.data?.map(({ id, first_prompt, changed_at }) =>
    entry(id, <SquareTerminal />, first_prompt, ago(changed_at), async () =>
      showWhenListed(await call("chat.pick_up", { ...place, conversation_id: id })),
    ),
  );
  const none = ours && theirs ? "No closed session or earlier conversation here." : "Looking…";
  return (
    <Chooser
      title="Earlier conversations"
      placeholder={`Earlier conversations in ${worktreeName(worktree)}`}
      empty={(closed.problem ?? plain.problem)?.message ?? none}
      groups={[
        ["Closed", ours ?? []],
        ["Started outside AutoSteer", theirs ?? []],
      ]}
      query={query}
      onQuery={setQuery}
      close={close}
    />
  );
}

function Elsewhere({ session, close }: { session: SessionInfo; close: Close }) {
  const [query, setQuery] = useState("");
  const live = useLive.getState();
  const places = allWorktrees(live)
    .filter(({ id, missing }) => id !== session.worktree_id && !missing)
    .map((w) =>
      entry(w.id, <GitBranch />, worktreeName(w), projectName(live.projects, w.project_id), () =>
        forkChat(session.id, undefined, w.id),
      ),
    );
  return (
    <Chooser
      title="Continue in another worktree"
      placeholder="Continue a copy of this conversation in…"
      empty="There is no other worktree. Start a task to make one."
      groups={[["Worktrees", places]]}
      query={query}
      onQuery={setQuery}
      close={close}
    />
  );
}

async function exportMarkdown({ id, name }: SessionInfo) {
  const text = `# ${name}\n\n${await call("session.read", { id })}\n`;
  const stem = name.replace(/[^\p{L}\p{N}]+/gu, "-").replace(/^-|-$/g, "") || "chat";
  await saveFile(`${stem}.md`, text);
}

const onChat =
  (work: (chat: SessionInfo) => unknown): Action["on"] =>
  ({ session }) =>
    session?.kind === "chat" && (() => work(session));

export const openEarlier: Action = {
  id: "earlier-conversations",
  title: "Earlier conversations…",
  icon: History,
  on: ({ worktree }) =>
    worktree &&
    (() => showDialog("earlier", (close) => <Earlier worktree={worktree} close={close} />)),
};

export const conversationActions: Action[] = [
  {
    id: "fork-this-chat",
    title: "Fork this chat",
    icon: GitFork,
    on: onChat(({ id }) => forkChat(id)),
  },
  {
    id: "continue-in-another-worktree",
    title: "Continue in another worktree…",
    icon: FolderInput,
    on: onChat((chat) => showDialog("move", (close) => <Elsewhere session={chat} close={close} />)),
  },
  {
    id: "export-as-markdown",
    title: "Export as Markdown",
    icon: Download,
    on: onChat(exportMarkdown),
  },
];
