import { Binary, BookOpen, FileCode, FileWarning, FileX, Pencil } from "lucide-react";
import { useEffect, useLayoutEffect, useState } from "react";
import type { FileContent, Form } from "../../api/types";
import { Button } from "../../kit/Button";
import { WithCode } from "../../kit/Callout";
import { Empty } from "../../kit/Empty";
import { focusView } from "../../kit/focus";
import { formatBytes } from "../../kit/format";
import { Loading } from "../../kit/indicators";
import { onDemand } from "../../kit/onDemand";
import { ActionButton, ActionIcon, titleWithKey } from "../../model/action";
import { type FileAim, useFileAim } from "../../model/openFile";
import { editFile, saveFile, useShownEdit } from "./actions";
import { EditNotices } from "./EditNotices";
import { hasEditor, openFileInEditor } from "./editor";
import { hasPreview, Picture, Preview } from "./Preview";
import { type FileId, getPlace, type Mode, noteVisit, useMode } from "./places";
import { useEdit } from "./useEdit";

const CodeEditor = onDemand(async () => (await import("./CodeEditor")).CodeEditor);

/** What is unusual about it. */
const notesOn = ({ encoding, line_ends }: Form) =>
  [
    encoding !== "UTF-8" && encoding,
    line_ends === "mixed" ? "Mixed line ends" : line_ends !== "LF" && line_ends,
  ]
    .filter(Boolean)
    .join(" · ");

function NotText({ file }: { file: FileContent }) {
  if (file.image) return <Picture source={file.image} path={file.path} />;
  const actions = hasEditor() && <ActionButton action={openFileInEditor} large />;
  return file.kind === "binary" ? (
    <Empty icon={Binary} title="This is a binary file" actions={actions}>
      It has {formatBytes(file.size)}, with NUL bytes in them.
    </Empty>
  ) : (
    <Empty icon={FileWarning} title="This file is too large to show" actions={actions}>
      It has {formatBytes(file.size)}, and the limit is 10 MB.
    </Empty>
  );
}

/** Takes the line that `openFile` was given for this file. */
function useAim(id: FileId) {
  const wanted = useFileAim((aim) =>
    aim.worktreeId === id.worktree_id && aim.path === id.path ? aim : undefined,
  );
  const [aim, setAim] = useState<FileAim>();
  useLayoutEffect(() => {
    if (!wanted) return;
    setAim(wanted);
    useFileAim.setState({}, true);
  }, [wanted]);
  return [aim, () => setAim(undefined)] as const;
}

/** Give that of another file another `key`. */
export function FileView({ id, revision }: { id: FileId; revision: number }) {
  const chosen = useMode(id);
  const place = getPlace(id);
  const opensAtTop = !useFileAim.getState().line && !place?.top && !place?.head;
  const edit = useEdit(id, revision, opensAtTop && chosen !== "edit");
  const { file, unreadable, draft, pending } = edit;
  const [aim, forgetAim] = useAim(id);
  const isWhole = !!draft || !file?.is_partial;
  const usual = draft ? "edit" : hasPreview(id.path) ? "preview" : "source";
  // An unsaved edit is never shown as if it were the file.
  const mode = draft && chosen === "source" ? "edit" : (chosen ?? usual);
  const text = draft?.text ?? (file?.kind === "text" ? file.text : undefined);
  const form = draft?.form ?? file?.form;
  const isLoading = draft === undefined || !(file || unreadable);

  useLayoutEffect(() => {
    const wanted = aim?.edit ? "edit" : aim?.line && mode === "preview" ? "source" : undefined;
    noteVisit(id, (wanted && { mode: wanted }) || {});
  }, [aim]);

  const turnTo = (next: Mode) => {
    forgetAim();
    noteVisit(id, { mode: next });
    setTimeout(focusView);
  };
  const canEdit = text !== undefined && mode !== "edit";
  useEffect(() => {
    useShownEdit.setState({
      begin: canEdit ? () => turnTo("edit") : undefined,
      save: draft ? () => edit.save() : undefined,
    });
    return () => useShownEdit.setState({}, true);
  });

  return (
    <section className="file-view fill" aria-label={id.path}>
      <header className="row">
        <h2 className="mono truncate" title={id.path}>
          {id.path}
        </h2>
        <span className="muted small truncate">
          {[file && file.path !== id.path && `Links to ${file.path}`, form && notesOn(form)]
            .filter(Boolean)
            .join(" · ")}
        </span>
        {draft && <span className="amber small nowrap">Not saved</span>}
        {text !== undefined && hasPreview(id.path) && (
          <Button
            tone="quiet"
            icon={mode === "preview" ? FileCode : BookOpen}
            onClick={() => turnTo(mode === "preview" ? "source" : "preview")}
          >
            {mode === "preview" ? "Source" : "Preview"}
          </Button>
        )}
        {canEdit && (
          <Button icon={Pencil} title={titleWithKey(editFile)} onClick={() => turnTo("edit")}>
            Edit
          </Button>
        )}
        {draft ? (
          <Button onClick={edit.discard}>Discard</Button>
        ) : (
          mode === "edit" &&
          text !== undefined && <Button onClick={() => turnTo("source")}>Done</Button>
        )}
        {(draft || (mode === "edit" && text !== undefined)) && (
          <Button
            tone="primary"
            title={titleWithKey(saveFile)}
            disabled={!draft || pending}
            onClick={() => edit.save()}
          >
            Save
          </Button>
        )}
        {file && hasEditor() && <ActionIcon action={openFileInEditor} />}
      </header>
      {isLoading ? (
        <Loading />
      ) : text === undefined ? (
        file ? (
          <NotText file={file} />
        ) : (
          <Empty icon={FileX} title={unreadable?.message ?? ""}>
            <WithCode text={unreadable?.hint ?? ""} />
          </Empty>
        )
      ) : mode === "preview" ? (
        <Preview file={id} text={text} />
      ) : (
        <CodeEditor
          label={`Text of ${id.path}`}
          path={id.path}
          value={text}
          onChange={mode === "edit" && isWhole ? edit.change : undefined}
          aim={isWhole ? aim : undefined}
          place={place}
          onPlace={(place) => noteVisit(id, { place })}
          autoFocus
        />
      )}
      {/* Below the text, which must not move while it is typed in. */}
      <EditNotices edit={edit} />
    </section>
  );
}
