import { CornerLeftUp, Folder, FolderGit2 } from "lucide-react";
import { useState } from "react";
import { call } from "../../api";
import { useQuery } from "../../api/useQuery";
import { Button } from "../../kit/Button";
import { Callout } from "../../kit/Callout";
import { Dialog } from "../../kit/Dialog";
import type { Close } from "../../kit/dialogs";
import { TextField } from "../../kit/Field";
import { SubmitButtons } from "../../kit/Form";
import { useSubmit } from "../../kit/hooks";
import { VirtualList } from "../../kit/VirtualList";
import { showProject } from "./showProject";
import "./projects.css";

export async function addProject(path: string) {
  showProject((await call("project.add", { path })).id);
}

interface FolderDialogProps {
  title?: string;
  add?: (path: string) => Promise<void>;
  close: Close;
}

/** Browses the server's disk, for a client that has no native picker. */
export function OpenFolderDialog({
  title = "Open a repository",
  add = addProject,
  close,
}: FolderDialogProps) {
  const [typed, setTyped] = useState<string | null>(null);
  const [browsed, setBrowsed] = useState<string | null>(null);
  const { data: listing, problem: unreadable } = useQuery("folder.list", { path: browsed });
  const { pending, problem, submit } = useSubmit();
  const path = typed ?? listing?.path ?? browsed ?? "";
  const browse = (to: string | null) => {
    setTyped(null);
    setBrowsed(to);
  };
  const open = async () => {
    await add(path.trim());
    close();
  };
  const up = listing?.parent ? [{ name: "..", path: listing.parent, is_repository: false }] : [];
  return (
    <Dialog
      title={title}
      onClose={close}
      onSubmit={() => submit(open)}
      footer={
        <SubmitButtons pending={pending} disabled={!path.trim()} onCancel={close}>
          Open
        </SubmitButtons>
      }
    >
      <TextField
        label="Folder"
        data-autofocus
        value={path}
        onChange={(event) => setTyped(event.target.value)}
      />
      <div className="folder-list">
        <Callout problem={unreadable}>
          <Button onClick={() => browse(null)}>Back to the home folder</Button>
        </Callout>
        {listing && (
          <VirtualList
            key={listing.path}
            id={`folder:${listing.path}`}
            label="Folders"
            rows={[...up, ...listing.folders]}
          >
            {({ name, path, is_repository }) => (
              <button
                key={path}
                type="button"
                className="menu-item row"
                onClick={() => (is_repository ? setTyped(path) : browse(path))}
              >
                {is_repository ? <FolderGit2 /> : name === ".." ? <CornerLeftUp /> : <Folder />}
                <span className="truncate">{name}</span>
                {is_repository && <span className="push muted small">repository</span>}
              </button>
            )}
          </VirtualList>
        )}
      </div>
      {listing?.truncated && (
        <p className="muted small">Not all of its folders are listed. Type the path of another.</p>
      )}
      <Callout problem={problem} />
    </Dialog>
  );
}
