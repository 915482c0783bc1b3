import { GitCommitHorizontal, GitCompare, History, ScanEye, Send } from "lucide-react";
import { call } from "../../api";
import type { Worktree } from "../../api/types";
import { showDialog, showLoadedDialog } from "../../kit/dialogs";
import { plural } from "../../kit/format";
import { showToast } from "../../kit/toasts";
import type { Action } from "../../model/action";
import { CHANGES_TAB, select, worktreeName } from "../../model/selection";
import { AgentChooser } from "../sessions/AgentChooser";
import { compareWith } from "./comparison";

export const commitChanges: Action = {
  id: "commit",
  title: "Commit…",
  icon: GitCommitHorizontal,
  on: ({ worktree }) =>
    worktree &&
    !worktree.missing &&
    (async () => {
      await showLoadedDialog("commit", import("./CommitDialog"), ({ CommitDialog }, close) => (
        <CommitDialog worktree={worktree} close={close} />
      ));
    }),
};

function showCompared(worktreeId: string, choice: string) {
  compareWith(worktreeId, choice);
  select(worktreeId, CHANGES_TAB);
}

export async function askWhatToCompare(worktree: Worktree, choose: (choice: string) => void) {
  await showLoadedDialog("compare", import("./CompareDialog"), ({ CompareDialog }, close) => (
    <CompareDialog worktree={worktree} choose={choose} close={close} />
  ));
}

export async function review(worktree: Worktree, agent: string, name: string) {
  const found = await call("worktree.review", { worktree_id: worktree.id, agent });
  const said = found.length ? `has ${plural(found.length, "finding")}` : "found nothing";
  showToast({ message: `${name} ${said} in ${worktreeName(worktree)}.`, done: true });
}

const chooseReviewer = (worktree: Worktree) =>
  showDialog("reviewer", (close) => (
    <AgentChooser
      title="Review with"
      projectId={worktree.project_id}
      among={({ chats }) => chats.filter(({ abilities }) => abilities.includes("reviews"))}
      onChoose={({ id, name }) => review(worktree, id, name)}
      close={close}
    />
  ));

let sendReview: (() => unknown) | undefined;

/** The view of the comments says how they are sent, for as long as there are any. */
export function offerToSend(send: typeof sendReview) {
  sendReview = send;
  return () => {
    sendReview = undefined;
  };
}

export const reviewActions: Action[] = [
  {
    id: "show-changes-since-my-last-review",
    title: "Show changes since my last review",
    icon: History,
    on: ({ worktree }) =>
      worktree && !worktree.missing && (() => showCompared(worktree.id, "review")),
  },
  {
    id: "compare-with",
    title: "Compare with a commit, a range or a worktree…",
    icon: GitCompare,
    on: ({ worktree }) =>
      worktree &&
      !worktree.missing &&
      (() => askWhatToCompare(worktree, (choice) => showCompared(worktree.id, choice))),
  },
  {
    id: "review-with",
    title: "Review with another agent…",
    icon: ScanEye,
    on: ({ worktree }) =>
      worktree && !worktree.missing && worktree.files > 0 && (() => chooseReviewer(worktree)),
  },
  { id: "send-review", title: "Send review to agent", icon: Send, on: () => sendReview },
];
