import { useEffect, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { call } from "../../api";
import { failedWith, type Problem, toProblem } from "../../api/failure";
import type { FileContent, FileDraft, Form } from "../../api/types";
import { useIsShown } from "../../kit/hooks";
import { showToast } from "../../kit/toasts";
import { getDraft, setDraft, useDraft } from "./drafts";
import { type FileId, noteVisit } from "./places";
import { useFile } from "./useFile";

const basedOn = ({ text, digest, form }: FileContent) => ({
  base: text,
  digest,
  form: form as Form,
});

function discard(id: FileId) {
  const dropped = getDraft(id);
  if (!dropped) return;
  setDraft(id, null);
  const undo = () => {
    if (!getDraft(id)) setDraft(id, dropped);
    else showToast({ message: `First save or discard your new edit of ${id.path}`, undo });
  };
  showToast({ message: `Discarded your edit of ${id.path}`, undo });
}

/** A file, the unsaved edit of it, and all that can be done with that. */
export function useEdit(id: FileId, revision: number, startFirst: boolean) {
  const { file, problem: unreadable, reload, take } = useFile(id, revision, startFirst);
  const draft = useDraft(id);
  const isShown = useIsShown();
  const queue = useRef(Promise.resolve());
  const [waiting, setWaiting] = useState(0);
  /** Why a save failed holds only for the text that it was tried with. */
  const [failed, setFailed] = useState<{ edition: string; problem: Problem }>();
  const pending = waiting > 0;

  const isOnDisk = !pending && file?.kind === "text" && draft?.text === file.text;
  useEffect(() => {
    if (isOnDisk && getDraft(id) === draft) setDraft(id, null);
  }, [isOnDisk]);

  const change = (text: string) => {
    const from = getDraft(id) ?? (file && basedOn(file));
    if (from) setDraft(id, { ...from, text });
    noteVisit(id, { mode: "edit" });
  };

  /** In one step, or the editor would show the old file for a moment. */
  const rebase = (onto: FileContent, text: string) =>
    flushSync(() => {
      take(onto);
      setDraft(id, { ...basedOn(onto), text });
    });

  /** A second Save waits for the first, and takes the text as it is by then. */
  const inTurn = (work: (draft: FileDraft) => Promise<void>) => {
    setWaiting((count) => count + 1);
    queue.current = queue.current.then(async () => {
      const sent = getDraft(id);
      setFailed(undefined);
      try {
        if (sent) await work(sent);
      } catch (error) {
        const problem = toProblem(error);
        if (failedWith(error, "stale")) reload();
        if (isShown() && sent && getDraft(id) === sent)
          setFailed({ edition: sent.edition, problem });
        else showToast(problem);
      }
      setWaiting((count) => count - 1);
    });
  };

  const save = (restore = false) =>
    inTurn(async ({ text, digest, form }) => {
      const saved = await call("file.save", {
        ...id,
        text,
        digest,
        if_deleted: restore ? form : null,
      });
      // More may have been typed meanwhile.
      const typed = getDraft(id)?.text ?? text;
      rebase(saved.file, typed === text ? saved.file.text : typed);
      const step_id = saved.step?.id;
      if (!step_id) return;
      const undo = () => call("step.undo", { step_id }).then(reload);
      showToast({ message: `Saved ${id.path}`, undo });
    });

  const combine = () =>
    inTurn(async (sent) => {
      const { file, text } = await call("file.combine", {
        ...id,
        base: sent.base,
        text: sent.text,
      });
      // If it has been typed in since, this is offered again.
      if (getDraft(id) === sent) rebase(file, text);
    });

  return {
    file,
    unreadable,
    draft,
    pending,
    failure: failed && failed.edition === draft?.edition ? failed.problem : null,
    isOutdated: !!draft && !!file?.digest && !isOnDisk && draft.digest !== file.digest && !pending,
    change,
    save,
    combine,
    discard: () => discard(id),
  };
}

export type Edit = ReturnType<typeof useEdit>;
