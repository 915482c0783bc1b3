import { Download, FolderMinus, FolderOpen, ShieldAlert, Wrench } from "lucide-react";
import { call, useLive } from "../../api";
import { hasFolderPicker, pickFolder } from "../../api/bridge";
import type { Project } from "../../api/types";
import { confirm } from "../../kit/Dialog";
import { showDialog } from "../../kit/dialogs";
import { listed, plural } from "../../kit/format";
import type { Action } from "../../model/action";
import { projectName } from "../../model/selection";
import { CloneDialog } from "./CloneDialog";
import { addProject, OpenFolderDialog } from "./OpenFolderDialog";
import { editSetUp } from "./setUp";
import { askForTrust } from "./TrustDialog";

async function chooseFolder() {
  if (!hasFolderPicker()) return showDialog("open", (close) => <OpenFolderDialog close={close} />);
  const path = await pickFolder();
  if (path) await addProject(path);
}

async function remove({ id }: Project) {
  const { projects, sessions, tasks, jobs } = useLive.getState();
  const name = projectName(projects, id);
  const own = <Row extends { project_id: string | null }>(rows: Record<string, Row>) =>
    Object.values(rows).filter(({ project_id }) => project_id === id);
  const running = own(sessions).filter(({ pid }) => pid).length;
  const queued = own(tasks).filter(
    ({ stage, planned }) => stage === "queued" || (planned.length && stage !== "cancelled"),
  ).length;
  const cancelled = [
    ...(queued ? [plural(queued, "queued task")] : []),
    ...own(jobs).flatMap((job) => (job.state === "running" ? `'${job.title}'` : [])),
  ];
  const stops =
    (running ? `This stops ${plural(running, "running session")}. ` : "") +
    (cancelled.length ? `This cancels ${listed(cancelled)}. ` : "");
  const body = `${stops}The repository and its worktrees stay on disk, and its conversations return if you add it again. Its traces are deleted for good.`;
  if (await confirm(`Remove ${name}?`, body, "Remove project")) {
    await call("project.remove", { project_id: id, confirmed: true });
  }
}

export const openFolder: Action = {
  id: "open-a-repository",
  title: "Open a repository…",
  icon: FolderOpen,
  shortcut: { code: "KeyO" },
  on: () => chooseFolder,
};

export const cloneUrl: Action = {
  id: "clone-a-repository",
  title: "Clone a repository…",
  icon: Download,
  on: () => () => showDialog("clone", (close) => <CloneDialog close={close} />),
};

export const reviewTrust: Action = {
  id: "review-and-trust-project",
  title: "Review and trust project…",
  icon: ShieldAlert,
  on: ({ project }) =>
    project && !project.trusted && !project.missing && (() => askForTrust(project.id, null)),
};

export const setUpProject: Action = {
  id: "set-up-run-and-check-commands",
  title: "Set-up, Run and check commands…",
  icon: Wrench,
  on: ({ project }) => project && !project.missing && (() => editSetUp(project.id)),
};

export const removeProject: Action = {
  id: "remove-project",
  title: "Remove project…",
  icon: FolderMinus,
  on: ({ project }) => project && (() => remove(project)),
};

export const projectActions = [openFolder, cloneUrl, setUpProject, reviewTrust, removeProject];
