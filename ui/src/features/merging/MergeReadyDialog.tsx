import { TriangleAlert } from "lucide-react";
import { useState } from "react";
import { call, useLive } from "../../api";
import { save, useSaved } from "../../api/saved";
import type { Candidate, Outcome } from "../../api/types";
import { useQuery } from "../../api/useQuery";
import { Callout } from "../../kit/Callout";
import { Dialog } from "../../kit/Dialog";
import type { Close } from "../../kit/dialogs";
import { Choices, SubmitButtons, Tick } from "../../kit/Form";
import { listed, plural } from "../../kit/format";
import { useSubmit } from "../../kit/hooks";
import { DiffStat, Spinner } from "../../kit/indicators";
import { showToast } from "../../kit/toasts";
import { useProjectOptions } from "../../model/projectOptions";
import { SubmoduleEdits } from "../changes/SubmoduleEdits";
import { WorktreeJob } from "../projects/JobProgress";
import { askForTrust } from "../projects/TrustDialog";
import { AtWork } from "./MergeContents";
import { METHODS, type Method } from "./MergeDialog";
import { announce, Failed, failures } from "./Outcomes";
import "./merging.css";

interface RowProps {
  candidate: Candidate;
  /** Why it cannot be ticked. */
  obstacle: string;
  checked: boolean;
  onChange: (on: boolean) => void;
}

function Row({ candidate, obstacle, checked, onChange }: RowProps) {
  const { title, into, altered, seen, worktree_id } = candidate;
  const worktree = useLive((live) => live.worktrees[worktree_id]);
  const loose = seen.uncommitted.map(({ path }) => path);
  return (
    <li>
      <fieldset className="plain" disabled={!!obstacle}>
        <Tick checked={checked} onChange={onChange}>
          <span className="truncate">{title}</span>
          <span className="muted small nowrap" title={listed(loose, 30)}>
            {into && `into ${into}`}
            {loose.length > 0 && `, commits ${plural(loose.length, "file")} first`}
          </span>
          <span className="push" />
          {worktree && <DiffStat {...worktree} />}
        </Tick>
      </fieldset>
      {obstacle && <p className="ready-note muted small">{obstacle}</p>}
      {!obstacle && altered.length > 0 && (
        <p className="ready-note row small">
          <TriangleAlert /> It changes the check itself, in {listed(altered)}.
        </p>
      )}
      {!obstacle && worktree?.merged_check?.result.passed === false && (
        <p className="ready-note row small">
          <TriangleAlert /> It fails the check once it is merged with {worktree.parent} alone.
        </p>
      )}
    </li>
  );
}

/** The list stays as it was first shown, so no task that becomes ready later goes in unseen. */
export function MergeReadyDialog({ projectId, close }: { projectId: string; close: Close }) {
  const query = useQuery("task.readyToMerge", { project_id: projectId });
  const method = (useSaved(`method:${projectId}`) ?? "merge") as Method;
  const checkCommand = useProjectOptions(projectId)?.checkCommand;
  const [ticks, setTicks] = useState<Record<string, boolean>>({});
  const [outcomes, setOutcomes] = useState<Outcome[]>([]);
  const { pending, problem, submit, isShown } = useSubmit();

  const going = new Map<string, Candidate>();
  const rows = (query.data ?? []).map((candidate) => {
    const { worktree_id: id, base_id, left_out, altered, seen } = candidate;
    const isHeld = base_id && !going.has(base_id);
    const obstacle = left_out || (isHeld ? `It is stacked on ${seen.parent}, so needs that.` : "");
    if (!obstacle && (ticks[id] ?? altered.length === 0)) going.set(id, candidate);
    return { id, candidate, obstacle };
  });

  const merge = async () => {
    setOutcomes([]);
    const seen = Object.fromEntries([...going].map(([id, each]) => [id, each.seen]));
    const results = await call("task.mergeReady", { project_id: projectId, method, seen });
    announce(results);
    if (results.every(({ merged }) => merged)) return close();
    const failed = failures(results);
    setOutcomes(failed);
    // What was left out stays out. A change to the check needs a new tick, since it may differ now.
    setTicks(Object.fromEntries(Object.entries(ticks).filter(([, on]) => !on)));
    await query.reload();
    if (!isShown()) for (const { error } of failed) error && showToast(error);
    const untrusted = failed.find(({ error }) => error?.code === "untrusted");
    const folder = useLive.getState().worktrees[untrusted?.worktree_id ?? ""]?.path;
    if (folder) await askForTrust(projectId, folder);
  };

  const ids = [...going.keys()];
  return (
    <Dialog
      title="Merge all ready"
      onClose={close}
      onSubmit={() => submit(merge)}
      footer={
        <SubmitButtons pending={pending} disabled={ids.length === 0} onCancel={close}>
          {ids.length ? `Merge ${plural(ids.length, "task")}` : "Merge"}
        </SubmitButtons>
      }
    >
      {!query.data && !query.problem && <Spinner />}
      {query.data?.length === 0 && <p className="muted">No ready task has anything to merge.</p>}
      <AtWork ids={ids} />
      {ids.map((id) => (
        <SubmoduleEdits key={id} id={id} />
      ))}
      {rows.length > 0 && (
        <fieldset className="plain stack" disabled={pending}>
          <ul className="file-box" aria-label="Ready tasks">
            {rows.map(({ id, ...row }) => (
              <Row
                key={id}
                {...row}
                checked={going.has(id)}
                onChange={(on) => setTicks({ ...ticks, [id]: on })}
              />
            ))}
          </ul>
          <Choices
            label="Method"
            value={method}
            choices={METHODS}
            onChange={(next) => save(`method:${projectId}`, next)}
          />
          <p className="muted small">
            {checkCommand ? (
              <>
                The combined result must pass <code>{checkCommand}</code>.
              </>
            ) : (
              "This project has no check to run on the combined result."
            )}{" "}
            What conflicts or fails goes back to its agent. Nothing is pushed.
          </p>
        </fieldset>
      )}
      {pending && <WorktreeJob kind="merge" worktreeIds={ids} />}
      {outcomes.map((outcome) => (
        <Failed key={outcome.worktree_id} outcome={outcome} close={close} />
      ))}
      <Callout problem={problem ?? query.problem} />
    </Dialog>
  );
}
