import { CircleCheck } from "lucide-react";
import type { Input } from "../api/commands";
import { save, useSaved } from "../api/saved";
import type { Worktree } from "../api/types";
import { useQuery } from "../api/useQuery";
import { Button } from "../kit/Button";
import { Callout } from "../kit/Callout";
import { Empty } from "../kit/Empty";
import { plural } from "../kit/format";
import { Picker } from "../kit/Menu";
import { FileDiffView } from "./FileDiffView";
import { FileList } from "./FileList";
import "./changes.css";

export type Scope = NonNullable<Input<"worktree.changes">["scope"]>;

/** The changed files and the diff of one. Its stylesheet fits it to a panel or a whole tab. */
export function Changes({ worktree }: { worktree: Worktree }) {
  const { id, parent, revision } = worktree;
  const wanted = useSaved(`scope:${id}`);
  const scope: Scope = parent && wanted !== "uncommitted" ? "parent" : "uncommitted";
  const {
    data: files,
    problem,
    reload,
  } = useQuery("worktree.changes", { worktree_id: id, scope }, revision);
  const chosen = useSaved(`file:${id}`);
  const file = files?.find(({ path }) => path === chosen) ?? files?.[0];

  return (
    <div className="changes fill">
      <header className="row">
        {parent ? (
          <Picker<Scope>
            label="Compare"
            value={scope}
            choices={[
              { value: "parent", label: `Against ${parent}` },
              { value: "uncommitted", label: "Uncommitted" },
            ]}
            onChange={(next) => save(`scope:${id}`, next)}
          />
        ) : (
          <span className="muted">Uncommitted</span>
        )}
        {file && files && (
          <span className="push muted small nowrap">{plural(files.length, "file")}</span>
        )}
      </header>
      <Callout problem={problem}>
        <Button onClick={reload}>Try again</Button>
      </Callout>
      {files && !file && (
        <Empty icon={CircleCheck} title="No changes">
          {scope === "parent"
            ? `Edits and commits since ${parent} show up here as they happen.`
            : "Edits show up here as they happen."}
        </Empty>
      )}
      {files && file && (
        <div className="changes-body">
          <FileList
            id={`files:${id}`}
            files={files}
            selected={file}
            onSelect={(path) => save(`file:${id}`, path)}
          />
          <FileDiffView
            key={`${scope}:${file.path}`}
            worktree={worktree}
            scope={scope}
            file={file}
          />
        </div>
      )}
    </div>
  );
}
