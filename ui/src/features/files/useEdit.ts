import { useEffect, useState } from "react";
import { call } from "../../api";
import { failedWith } from "../../api/failure";
import type { FileContent, Form } from "../../api/types";
import { useSubmit } from "../../kit/hooks";
import { showToast } from "../../kit/toasts";
import { getDraft, setDraft, useDraft } from "./drafts";
import type { FileId } from "./places";
import { useFile } from "./useFile";

const basedOn = ({ text, digest, form }: FileContent) => ({
  base: text,
  digest,
  form: form as Form,
});

/** A file, the unsaved edit of it, and all that can be done with that. */
export function useEdit(id: FileId, revision: number) {
  const { file, problem: unreadable, reload, take } = useFile(id, revision);
  const draft = useDraft(id);
  const { pending, problem, submit } = useSubmit();
  /** Why a save failed holds only for the text that it was tried with. */
  const [tried, setTried] = useState<string>();

  const isOnDisk = file?.kind === "text" && draft?.text === file.text;
  useEffect(() => {
    if (isOnDisk) setDraft(id, null);
  }, [isOnDisk]);

  const change = (text: string) => {
    const from = getDraft(id) ?? (file && basedOn(file));
    if (from) setDraft(id, { ...from, text });
  };

  const attempt = (work: () => Promise<void>) => {
    setTried(getDraft(id)?.edition);
    return submit(work);
  };

  const save = (restore = false) =>
    attempt(async () => {
      const sent = getDraft(id);
      if (!sent) return;
      const { text, digest, form } = sent;
      try {
        const saved = await call("file.save", {
          ...id,
          text,
          digest,
          if_deleted: restore ? form : null,
        });
        take(saved.file);
        // More may have been typed meanwhile.
        const typed = getDraft(id)?.text ?? sent.base;
        setDraft(id, typed === text ? null : { ...basedOn(saved.file), text: typed });
        const step_id = saved.step?.id;
        if (step_id)
          showToast({
            message: `Saved ${id.path}`,
            undo: () => call("step.undo", { step_id }).then(reload),
          });
      } catch (error) {
        if (failedWith(error, "stale")) reload();
        throw error;
      }
    });

  const combine = () =>
    attempt(async () => {
      const sent = getDraft(id);
      if (!sent) return;
      const combined = await call("file.combine", { ...id, base: sent.base, text: sent.text });
      if (getDraft(id) !== sent) return; // It has been typed in since, and is offered again.
      take(combined.file);
      setDraft(id, { ...basedOn(combined.file), text: combined.text });
    });

  const discard = () => {
    const dropped = getDraft(id);
    if (!dropped) return;
    setDraft(id, null);
    const undo = () => {
      if (getDraft(id))
        showToast({
          message: `${id.path} has another unsaved edit by now.`,
          hint: "Save or discard that, then undo this.",
          undo,
        });
      else setDraft(id, dropped);
    };
    showToast({ message: `Discarded your edit of ${id.path}`, undo });
  };

  return {
    file,
    unreadable,
    draft,
    pending,
    failure: draft && draft.edition === tried ? problem : null,
    isOutdated: !!draft && !!file && !isOnDisk && draft.digest !== file.digest && !pending,
    change,
    save,
    combine,
    discard,
  };
}

export type Edit = ReturnType<typeof useEdit>;
