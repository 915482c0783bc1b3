import { useState } from "react";
import { call, useLive } from "../../api";
import type { Preview, Step } from "../../api/types";
import { useQuery } from "../../api/useQuery";
import { Callout } from "../../kit/Callout";
import { Dialog } from "../../kit/Dialog";
import type { Close } from "../../kit/dialogs";
import { FilePath } from "../../kit/FilePath";
import { Choices, SubmitButtons, Tick } from "../../kit/Form";
import { listed, plural } from "../../kit/format";
import { useSubmit } from "../../kit/hooks";
import { Loading } from "../../kit/indicators";
import { scrollsByKey } from "../../kit/scrolling";
import { offerUndo, type Reach } from "./undo";
import "./changes.css";

const LISTED = 200;
const ACTIONS = { restore: "changed back", recreate: "brought back", delete: "deleted" };

function branchMove({ moves_to, switches_to, dropped_commits, regained_commits }: Preview) {
  if (switches_to) return `The worktree goes back to ${switches_to}, at ${moves_to?.slice(0, 7)}.`;
  const what = [
    dropped_commits > 0 && `loses ${plural(dropped_commits, "commit")}`,
    regained_commits > 0 && `regains ${plural(regained_commits, "commit")}`,
  ];
  return `The branch goes back to ${moves_to?.slice(0, 7)}: it ${what.filter(Boolean).join(" and ")}.`;
}

function Effects({ preview }: { preview: Preview }) {
  const { files, conflicts, changed_later, committed, lost, kept } = preview;
  const { left_alone, too_large, ignored, unreadable } = preview;
  const uncovered = [...new Set([...left_alone, ...too_large, ...unreadable, ...ignored])];
  if (preview.revives) return <p>The worktree is gone, so it is made again first.</p>;
  if (conflicts.length) {
    const message = `The same lines have changed since, in ${listed(conflicts)}.`;
    return <Callout warning problem={{ message, hint: "Take back the later changes too." }} />;
  }
  return (
    <>
      {files.length === 0 && <p>No file would change.</p>}
      {files.length > 0 && (
        <ul ref={scrollsByKey} className="file-box" aria-label="Files that change">
          {files.slice(0, LISTED).map(({ path, action }) => (
            <li key={path} className="row">
              <FilePath path={path} />
              <span className="muted small nowrap">{ACTIONS[action]}</span>
            </li>
          ))}
          {files.length > LISTED && <li className="muted">and {files.length - LISTED} more</li>}
        </ul>
      )}
      {preview.moves_to && <p>{branchMove(preview)}</p>}
      {lost.length + kept.length > 0 && (
        <Callout
          warning
          problem={{
            message: lost.length
              ? `No checkpoint has ${listed(lost)}, which this does not bring back.`
              : "Some files were moved out of an ignored folder.",
            hint: kept.length ? `This keeps ${listed(kept)}, which may be the only copy.` : "",
          }}
        />
      )}
      <p className="muted small">
        {changed_later.length > 0 &&
          `Left alone, having changed after the turn was cut off: ${listed(changed_later)}. `}
        {committed && "Commits made since stay on the branch. "}
        Not covered: anything outside this worktree, ignored or unreadable files, and files over 10
        MB
        {uncovered.length > 0 && ` (${listed(uncovered)})`}.
      </p>
    </>
  );
}

interface RestoreDialogProps {
  step: Step;
  initialReach: Reach;
  close: Close<boolean>;
}

export function RestoreDialog({ step, initialReach, close }: RestoreDialogProps) {
  const [reach, setReach] = useState(initialReach);
  const [rewindWanted, setRewind] = useState(false);
  const revision = useLive((live) => live.worktrees[step.worktree_id]?.revision);
  const isChat = useLive((live) => live.sessions[step.session_id ?? ""]?.kind === "chat");
  const wanted = { step_id: step.id, reach };
  const { data: preview, problem: refusal } = useQuery("step.preview", wanted, revision);
  const { pending, problem, submit } = useSubmit();
  const canRewind = isChat && !!step.prompt_id && reach === "since";
  const rewind = canRewind && rewindWanted;
  const count = preview?.conflicts.length ? 0 : (preview?.files.length ?? 0);
  const changesGit =
    !!preview &&
    !preview.conflicts.length &&
    (!!preview.moves_to || preview.restaged > 0 || preview.revives);
  const restore = async () => {
    offerUndo(await call("step.undo", { ...wanted, rewind, digest: preview?.digest }));
    close(rewind);
  };
  return (
    <Dialog
      title={reach === "since" ? "Restore to here" : "Undo"}
      onClose={close}
      onSubmit={() => submit(restore)}
      footer={
        <SubmitButtons
          pending={pending}
          disabled={!count && !rewind && !changesGit}
          onCancel={close}
        >
          {count ? `Restore ${plural(count, "file")}` : rewind ? "Rewind" : "Restore"}
        </SubmitButtons>
      }
    >
      {step.label && <p className="muted truncate">{step.label}</p>}
      {step.kind === "turn" && (
        <Choices<Reach>
          label="What to take back"
          value={reach}
          choices={[
            { value: "since", label: "This turn and all since" },
            { value: "step", label: "Only this turn" },
          ]}
          onChange={setReach}
        />
      )}
      {preview ? <Effects preview={preview} /> : !refusal && <Loading />}
      {canRewind && (
        <Tick checked={rewind} onChange={setRewind}>
          Rewind the conversation too. The present one is kept as a closed chat.
        </Tick>
      )}
      <Callout problem={problem ?? refusal} />
    </Dialog>
  );
}
