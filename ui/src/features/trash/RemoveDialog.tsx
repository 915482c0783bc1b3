import { useState } from "react";
import { useShallow } from "zustand/react/shallow";
import { useLive } from "../../api";
import type { Problem } from "../../api/failure";
import type { AtRisk } from "../../api/types";
import { useQuery } from "../../api/useQuery";
import { Button } from "../../kit/Button";
import { Callout } from "../../kit/Callout";
import { Dialog } from "../../kit/Dialog";
import type { Close } from "../../kit/dialogs";
import { SubmitButtons } from "../../kit/Form";
import { listed, plural } from "../../kit/format";
import { useSubmit } from "../../kit/hooks";
import { worktreesOf } from "../../model/selection";
import { JobFailure, WorktreeJob } from "../projects/JobProgress";
import { WorktreeTicks } from "../projects/WorktreeTicks";
import { moveToTrash } from "./actions";

const phrases = ({ unmerged, running, children }: AtRisk) => [
  ...unmerged,
  ...(running ? [`${plural(running, "running session")}, which will be stopped`] : []),
  ...(children.length ? [`tasks based on it (${listed(children)}), so its branch stays`] : []),
];

interface RemoveDialogProps {
  projectId: string;
  /** Without it the user picks, starting from those that are merged. */
  only?: string;
  /** Why the attempt that led here failed. */
  failure?: Problem;
  close: Close;
}

export function RemoveDialog({ projectId, only, failure, close }: RemoveDialogProps) {
  const offered = useLive(
    useShallow((live) => worktreesOf(live, projectId).filter(({ is_main }) => !is_main)),
  );
  const [ticked, setTicked] = useState(
    only ? [only] : offered.filter(({ merged }) => merged).map(({ id }) => id),
  );
  const ids = ticked.filter((id) => offered.some((worktree) => worktree.id === id));
  const { data: atRisk, problem: refusal } = useQuery("worktree.atRisk", { worktree_ids: ids });
  const { pending, problem: latest, submit } = useSubmit();
  const problem = latest ?? (pending ? undefined : failure);
  const lost = offered.some(({ id, missing }) => missing && ids.includes(id));
  const remove = async (skip_hook: boolean) => {
    await moveToTrash(projectId, { worktree_ids: ids, confirmed: true, skip_hook });
    close();
  };
  return (
    <Dialog
      title={only ? "Move to the trash?" : "Clean up worktrees"}
      onClose={close}
      onSubmit={() => submit(() => remove(false))}
      footer={
        <SubmitButtons pending={pending} disabled={!ids.length || !atRisk} onCancel={close}>
          {ids.length < 2 ? "Move to trash" : `Move ${plural(ids.length, "worktree")} to trash`}
        </SubmitButtons>
      }
    >
      {!only && offered.length === 0 && <p className="muted">There is only the main checkout.</p>}
      {!only && offered.length > 0 && (
        <WorktreeTicks
          offered={offered}
          ids={ids}
          onChange={setTicked}
          note={({ merged }) => merged && <span className="push green small">Merged</span>}
        />
      )}
      {atRisk
        ?.filter((each) => phrases(each).length)
        .map((each) => (
          <Callout
            key={each.worktree_id}
            warning
            problem={{ message: [`${each.name} has:`, ...phrases(each)].join("\n• ") }}
          />
        ))}
      <p className="muted">
        Restoring from the trash brings back the branch, every file and the conversations.
        {lost && " A folder that is gone comes back from its commits and its last checkpoint."}
      </p>
      {pending && <WorktreeJob worktreeIds={ids} />}
      {problem?.code === "hook" ? (
        <JobFailure problem={problem} hint="">
          <Button onClick={() => submit(() => remove(true))}>Remove without the hook</Button>
        </JobFailure>
      ) : (
        <Callout problem={problem ?? (pending ? undefined : refusal)} />
      )}
    </Dialog>
  );
}
