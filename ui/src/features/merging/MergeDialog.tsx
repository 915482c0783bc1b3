import { useRef, useState } from "react";
import { useShallow } from "zustand/react/shallow";
import { call, useLive } from "../../api";
import type { Input } from "../../api/commands";
import { save, useSaved } from "../../api/saved";
import type { Outcome, Worktree } from "../../api/types";
import { useQuery } from "../../api/useQuery";
import { Callout } from "../../kit/Callout";
import { Dialog } from "../../kit/Dialog";
import type { Close } from "../../kit/dialogs";
import { Choices, SubmitButtons, TextArea, Tick } from "../../kit/Form";
import { plural } from "../../kit/format";
import { useHeld, useSubmit } from "../../kit/hooks";
import { DiffStat } from "../../kit/indicators";
import type { Choice } from "../../kit/Menu";
import { showToast } from "../../kit/toasts";
import { useProjectOptions } from "../../model/projectOptions";
import { worktreeName, worktreesOf } from "../../model/selection";
import { Conflicts } from "../changes/Conflicts";
import { SubmoduleEdits } from "../changes/SubmoduleEdits";
import { WorktreeJob } from "../projects/JobProgress";
import { askForTrust } from "../projects/TrustDialog";
import { type TicksProps, WorktreeTicks } from "../projects/WorktreeTicks";
import { canMerge } from "./actions";
import { CommitFirst, useCommitFirst } from "./CommitFirst";
import { AtWork, MergeContents, useSquashMessage } from "./MergeContents";
import { announce, Failed, failures } from "./Outcomes";

export type Method = NonNullable<Input<"worktree.merge">["method"]>;

type Seen = NonNullable<Input<"worktree.merge">["seen"]>;

export const METHODS: Choice<Method>[] = [
  { value: "merge", label: "Merge", description: "Keeps every commit as it is." },
  { value: "squash", label: "Squash", description: "Adds one commit with all the changes." },
  { value: "rebase", label: "Rebase", description: "Replays the commits on top of the parent." },
];

function Queue({ offered, ids, onChange }: TicksProps) {
  if (offered.length === 0) return <p className="muted">No worktree has anything to merge.</p>;
  return (
    <div className="field">
      <span>
        If you tick several, they are checked together, and one that conflicts or fails goes back to
        its agent.
      </span>
      <WorktreeTicks
        offered={offered}
        ids={ids}
        onChange={onChange}
        note={(worktree) => (
          <>
            <span className="muted small nowrap">into {worktree.parent}</span>
            <span className="push accent small">{ids.indexOf(worktree.id) + 1 || ""}</span>
            <DiffStat {...worktree} />
          </>
        )}
      />
    </div>
  );
}

interface MergeDialogProps {
  projectId: string;
  /** Without it, the user picks several. */
  only?: string;
  close: Close;
}

export function MergeDialog({ projectId, only, close }: MergeDialogProps) {
  const all = useLive(useShallow((live) => worktreesOf(live, projectId)));
  const single = all.find(({ id }) => id === only);
  const [ids, setIds] = useState(only ? [only] : []);
  const [outcomes, setOutcomes] = useState<Outcome[]>([]);
  const method = (useSaved(`method:${projectId}`) ?? "merge") as Method;
  const checkCommand = useProjectOptions(projectId)?.checkCommand;
  const [check, setCheck] = useState(true);
  const first = useCommitFirst(ids);
  const { pending, problem, submit, isShown } = useSubmit();

  // Each as it was when it was ticked: a commit that comes later has not been seen.
  const known = useRef(new Map<string, Worktree>());
  for (const worktree of all) {
    if (!ids.includes(worktree.id)) known.current.delete(worktree.id);
    else if (!known.current.has(worktree.id)) known.current.set(worktree.id, worktree);
  }
  const onScreen = (): Seen =>
    Object.fromEntries(
      [...known.current].map(([id, { head, parent }]) => [
        id,
        { head, parent, uncommitted: first.shownIn(id) },
      ]),
    );

  const commitsFirst = !first.input.leave_uncommitted;
  const shownHead = known.current.get(only ?? "")?.head ?? "";
  const { data, problem: refusal } = useQuery(
    "worktree.mergePreview",
    { worktree_id: only ?? null, uncommitted: commitsFirst },
    shownHead + JSON.stringify(first.shownIn(only ?? "")),
  );
  const preview = useHeld(data, !data);
  const squash = useSquashMessage(
    only,
    preview?.squash_message || (commitsFirst ? first.message : ""),
  );
  const hasMessage = !!single && method === "squash" && (single.ahead > 0 || commitsFirst);
  const isReady = ids.length > 0 && first.ready && !(hasMessage && !squash.fields.message.trim());

  const merge = async (worktree_ids: string[], seen: Seen) => {
    setOutcomes([]);
    const squash_message = hasMessage ? squash.fields.message : null;
    const wanted = { worktree_ids, method, check, seen, squash_message, ...first.input };
    const results = await call("worktree.merge", wanted);
    for (const { worktree_id, committed } of results) {
      const before = seen[worktree_id];
      if (before && committed) seen[worktree_id] = { ...before, head: committed, uncommitted: [] };
    }
    for (const { merged } of results) {
      if (merged && first.worded) save(`draft:commit:${merged.worktree_id}`, "");
      if (merged && hasMessage) squash.forget();
    }
    announce(results);
    const failed = failures(results);
    const left = worktree_ids.filter((id) => !results.some((r) => r.merged?.worktree_id === id));
    setIds(left.filter((id) => !failed.some((r) => r.worktree_id === id && r.handed_to)));
    setOutcomes(failed);
    if (left.length === 0) return close();
    const untrusted = failed.find(({ error }) => error?.code === "untrusted");
    const folder = all.find(({ id }) => id === untrusted?.worktree_id)?.path;
    if (folder && (await askForTrust(projectId, folder))) return merge(left, seen);
    if (!isShown()) for (const { error } of failed) error && showToast(error);
  };

  return (
    <Dialog
      title={single ? `Merge ${worktreeName(single)} into ${single.parent}` : "Merge worktrees"}
      onClose={close}
      onSubmit={() => submit(() => merge(ids, onScreen()).finally(() => known.current.clear()))}
      footer={
        <SubmitButtons pending={pending} disabled={!isReady} onCancel={close}>
          {ids.length < 2 ? "Merge" : `Merge ${plural(ids.length, "worktree")}`}
        </SubmitButtons>
      }
    >
      {only && (preview || !refusal) && (
        <MergeContents
          worktreeId={only}
          head={shownHead}
          preview={preview}
          commitsFirst={commitsFirst}
        />
      )}
      <fieldset className="plain stack" disabled={pending}>
        {!only && (
          <Queue
            offered={all.filter((worktree) => canMerge(worktree) && worktree.files > 0)}
            ids={ids}
            onChange={setIds}
          />
        )}
        <Choices
          label="Method"
          value={method}
          choices={METHODS}
          onChange={(next) => save(`method:${projectId}`, next)}
        />
        {hasMessage && <TextArea label="Squash message" {...squash.bind("message")} />}
        <CommitFirst state={first} />
        {checkCommand ? (
          <Tick checked={check} onChange={setCheck}>
            <span>
              Run <code>{checkCommand}</code> on the merged result first
            </span>
          </Tick>
        ) : (
          <p className="muted small">This project has no check to run on the merged result.</p>
        )}
      </fieldset>
      {/* What comes and goes as agents work is below the fields, which must not move. */}
      <AtWork ids={ids} />
      {ids.map((id) => (
        <SubmoduleEdits key={id} id={id} />
      ))}
      {single && !pending && outcomes.length === 0 && (
        <Conflicts worktree={single} onLeave={() => close()} />
      )}
      {pending && <WorktreeJob worktreeIds={ids} />}
      {outcomes.map((outcome) => (
        <Failed key={outcome.worktree_id} outcome={outcome} close={close} />
      ))}
      <Callout problem={problem ?? (pending || outcomes.length ? null : refusal)} />
    </Dialog>
  );
}
