import { FolderGit2, FolderSearch } from "lucide-react";
import { call } from "../../api";
import { hasFolderPicker, pickFolder } from "../../api/bridge";
import { Failure } from "../../api/failure";
import { whenLive } from "../../api/live";
import { useQuery } from "../../api/useQuery";
import { Button } from "../../kit/Button";
import { showDialog } from "../../kit/dialogs";
import { MenuItem } from "../../kit/Menu";
import { attempt, showToast } from "../../kit/toasts";
import { type Action, ActionItems } from "../../model/action";
import { cloneUrl, openFolder } from "./actions";
import { addProject, OpenFolderDialog } from "./OpenFolderDialog";
import { showProject } from "./showProject";

async function addAllIn(path: string) {
  const { id } = await call("project.discover", { path });
  const job = await whenLive(({ jobs }) => (jobs[id]?.state === "running" ? undefined : jobs[id]));
  if (job.error) throw new Failure(job.error);
  if (job.result) showProject(job.result);
  const skipped = job.output.match(/^Skipped .*/gm);
  if (skipped) showToast({ message: skipped.slice(0, 5).join("\n") });
}

async function chooseRoot() {
  if (hasFolderPicker()) {
    const path = await pickFolder();
    return path && addAllIn(path);
  }
  return showDialog("open", (close) => (
    <OpenFolderDialog title="Add every repository in a folder" add={addAllIn} close={close} />
  ));
}

export const addEveryRepository: Action = {
  id: "add-every-repository-in-a-folder",
  title: "Add every repository in a folder…",
  icon: FolderSearch,
  on: () => chooseRoot,
};

const useRecent = () => useQuery("project.recent", {}).data ?? [];

export function AddProjectItems() {
  const recent = useRecent();
  return (
    <>
      <ActionItems actions={[openFolder, cloneUrl, addEveryRepository]} />
      {recent.length > 0 && <p className="heading menu-heading">Recent</p>}
      {recent.map(({ name, path }) => (
        <MenuItem key={path} onSelect={() => attempt(addProject(path))}>
          <FolderGit2 />
          <span className="nowrap">{name}</span>
          <span className="muted small truncate">{path}</span>
        </MenuItem>
      ))}
    </>
  );
}

export function RecentProjects() {
  const recent = useRecent();
  if (recent.length === 0) return null;
  return (
    <section className="row wrap recent-projects" aria-label="Recent projects">
      <span className="heading">Recent</span>
      {recent.map(({ name, path }) => (
        <Button key={path} icon={FolderGit2} title={path} onClick={() => attempt(addProject(path))}>
          {name}
        </Button>
      ))}
    </section>
  );
}
