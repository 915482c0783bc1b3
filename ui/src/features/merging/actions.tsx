import {
  ArrowDown,
  ArrowUp,
  GitFork,
  GitMerge,
  GitPullRequest,
  GitPullRequestArrow,
  ListOrdered,
  RefreshCw,
} from "lucide-react";
import { call } from "../../api";
import { failedWith } from "../../api/failure";
import type { MergeResult, Worktree } from "../../api/types";
import { showLoadedDialog } from "../../kit/dialogs";
import { plural } from "../../kit/format";
import { showToast } from "../../kit/toasts";
import type { Action } from "../../model/action";
import { select } from "../../model/selection";
import { commitChanges } from "../changes/actions";
import { inTrust } from "../projects/TrustDialog";
import { resolveActions } from "../resolving/actions";

export const canMerge = (worktree: Worktree | undefined): worktree is Worktree =>
  !!worktree?.parent && !worktree.missing;

export function offerToUnmerge(
  { worktree_id, commits, onto, result }: MergeResult,
  done: string,
  nothing: string,
) {
  const undo = () =>
    call("worktree.unmerge", { worktree_id, meant: onto && result ? [onto, result] : null });
  showToast(commits ? { message: done, undo } : { message: nothing, done: true });
}

async function bringIn(worktree: Worktree, work: () => Promise<MergeResult>) {
  try {
    const updated = await inTrust(worktree, work);
    const { branch, commits, parent, warning } = updated;
    if (warning) showToast({ message: warning });
    const done = `Got ${plural(commits, "commit")} from ${parent}`;
    offerToUnmerge(updated, done, `${branch} is up to date.`);
  } catch (error) {
    if (!failedWith(error, "conflict")) throw error;
    select(worktree.id); // Its own notice shows that.
  }
}

const update = (worktree: Worktree, rebase: boolean) =>
  bringIn(worktree, () => call("worktree.update", { worktree_id: worktree.id, rebase }));

async function askToMerge(worktree: Worktree | undefined, projectId: string) {
  await showLoadedDialog("merge", import("./MergeDialog"), ({ MergeDialog }, close) => (
    <MergeDialog projectId={projectId} only={worktree?.id} close={close} />
  ));
}

export const mergeWorktree: Action = {
  id: "merge-into-parent",
  title: "Merge into parent…",
  icon: GitMerge,
  shortcut: { code: "KeyM", shift: true },
  on: ({ worktree }) => canMerge(worktree) && (() => askToMerge(worktree, worktree.project_id)),
};

export const mergeSeveral: Action = {
  id: "merge-several-worktrees",
  title: "Merge several worktrees…",
  icon: ListOrdered,
  on: ({ project }) => project && !project.missing && (() => askToMerge(undefined, project.id)),
};

export const mergeReady: Action = {
  id: "merge-all-ready",
  title: "Merge all ready…",
  icon: GitMerge,
  on: ({ project }) =>
    project &&
    !project.missing &&
    (async () => {
      await showLoadedDialog(
        "merge",
        import("./MergeReadyDialog"),
        ({ MergeReadyDialog }, close) => <MergeReadyDialog projectId={project.id} close={close} />,
      );
    }),
};

export const updateByMerge: Action = {
  id: "update-from-parent",
  title: "Update from parent",
  icon: RefreshCw,
  on: ({ worktree }) => canMerge(worktree) && (() => update(worktree, false)),
};

export const updateByRebase: Action = {
  id: "rebase-onto-parent",
  title: "Rebase onto parent",
  icon: GitPullRequestArrow,
  on: ({ worktree }) => canMerge(worktree) && (() => update(worktree, true)),
};

export const changeParent: Action = {
  id: "change-parent",
  title: "Change parent…",
  icon: GitFork,
  on: ({ worktree }) =>
    worktree &&
    !worktree.missing &&
    (async () => {
      await showLoadedDialog("parent", import("./ParentDialog"), ({ ParentDialog }, close) => (
        <ParentDialog worktree={worktree} close={close} />
      ));
    }),
};

export const showPull: Action = {
  id: "pull-request",
  title: "Pull request…",
  icon: GitPullRequest,
  on: ({ worktree }) =>
    canMerge(worktree) &&
    !!worktree.branch &&
    (async () => {
      await showLoadedDialog("pull", import("./PullDialog"), ({ PullDialog }, close) => (
        <PullDialog worktreeId={worktree.id} close={close} />
      ));
    }),
};

const canSync = (worktree: Worktree | undefined): worktree is Worktree =>
  !!worktree?.branch && !!worktree.head && !worktree.missing && !worktree.operation;

export const pushBranch: Action = {
  id: "push",
  title: "Push…",
  icon: ArrowUp,
  on: ({ worktree }) =>
    canSync(worktree) &&
    (async () => {
      await showLoadedDialog("push", import("./PushDialog"), ({ PushDialog }, close) => (
        <PushDialog worktree={worktree} close={close} />
      ));
    }),
};

export const pullBranch: Action = {
  id: "pull",
  title: "Pull from the remote",
  icon: ArrowDown,
  on: ({ worktree }) =>
    canSync(worktree) &&
    (() => bringIn(worktree, () => call("worktree.pull", { worktree_id: worktree.id }))),
};

export const mergeActions = [
  commitChanges,
  mergeWorktree,
  showPull,
  updateByMerge,
  updateByRebase,
  pushBranch,
  pullBranch,
  ...resolveActions,
  changeParent,
];
