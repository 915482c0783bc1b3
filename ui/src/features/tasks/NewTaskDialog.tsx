import { useState } from "react";
import { call, useLive } from "../../api";
import { keep, useKeptForm } from "../../api/kept";
import { whenLive } from "../../api/live";
import { save, useSaved } from "../../api/saved";
import type { Project } from "../../api/types";
import { useQuery } from "../../api/useQuery";
import { Button } from "../../kit/Button";
import { Callout } from "../../kit/Callout";
import { Dialog } from "../../kit/Dialog";
import type { Close } from "../../kit/dialogs";
import { SelectField } from "../../kit/Field";
import { Fold } from "../../kit/Fold";
import { Tick } from "../../kit/Form";
import { plural } from "../../kit/format";
import { useSubmit } from "../../kit/hooks";
import { Spinner } from "../../kit/indicators";
import { type Agent, can, refusalOf } from "../../model/agents";
import { showPage } from "../../model/pages";
import { useWorktreeOptions } from "../../model/projectOptions";
import { select, useProjectChoices, worktreesOf } from "../../model/selection";
import { sendDraft, useDraft } from "../composer/drafts";
import { NewAgentPickers, useNewAgent } from "../composer/NewAgent";
import { PromptBox } from "../composer/PromptBox";
import { SandboxNote } from "../composer/SandboxNote";
import { JobProgress } from "../projects/JobProgress";
import { SetUpOffer } from "../projects/SetUpOffer";
import { withTrust } from "../projects/TrustDialog";
import { showWhenListed } from "../sessions/actions";
import { SetupProblems } from "../setup/SetupProblems";
import { BranchFields, basesFor } from "./BranchFields";
import { FolderField } from "./FolderField";
import { UnattendedFields, useUnattended } from "./UnattendedFields";
import "./tasks.css";

interface NewTaskProps {
  initial: Project;
  /** The text is a Markdown list, with a task in each item. */
  isList: boolean;
  close: Close;
}

export function NewTaskDialog({ initial, isList, close }: NewTaskProps) {
  const draftId = isList ? "list" : "task";
  const projects = useProjectChoices();
  const [project_id, setProjectId] = useState(initial.id);
  const mainId = useLive((live) => worktreesOf(live, project_id)[0]?.id);
  const { text, attachments } = useDraft(draftId);
  const form = useKeptForm(`task:${project_id}`, {
    branch: "",
    base: "",
    folder: undefined as string | undefined,
  });
  const chosen = form.fields;
  const next = useNewAgent(project_id);
  const { agent } = next;
  const unattended = useUnattended(project_id);
  const mustQueue = isList || unattended.needsTheQueue;
  const [bringFrom, setBringFrom] = useState("");

  const [another, setAnother] = useState(false);
  const [started, setStarted] = useState("");
  const settings = useWorktreeOptions(project_id);
  const { data: branches, reload } = useQuery("project.branches", { project_id });
  const offered = useSaved(`proposed:${project_id}`);
  const copying = useSaved(`copying:${project_id}`);
  const copies = { copy_claude: true, copy_conversations: !!settings?.copySessionData, ...copying };
  const { pending, problem, submit } = useSubmit();
  const job = useLive((live) =>
    Object.values(live.jobs).find(
      (each) =>
        each.kind === "worktree" && each.state === "running" && each.project_id === project_id,
    ),
  );

  const branch = isList ? "" : chosen.branch.trim();
  const onlyWorktree = !text.trim() && !!branch;
  const isStacked = unattended.isStacked && !onlyWorktree; // It starts from the other task.
  const { note, bases } = basesFor(branches, branch, !!settings?.includeRemoteBranches);
  const base = bases.includes(chosen.base) ? chosen.base : bases[0];
  const baseWorktree = useLive((live) =>
    worktreesOf(live, project_id).find((each) => each.branch === base),
  );
  const lastFolder = useSaved(`folder:${project_id}`);
  const folder = chosen.folder ?? (baseWorktree?.folder || lastFolder || "");
  const { data: work } = useQuery(
    "worktree.baseWork",
    { project_id, base },
    baseWorktree?.revision,
  );
  const loose = base && !note && !isStacked && work?.count ? work : undefined;
  const place = `${project_id}:${base}`;
  const bring_changes = !!loose && bringFrom === place;
  const origin = {
    project_id,
    branch: branch || null,
    base,
    folder: folder.trim(),
    bring_changes,
    copy_claude: copies.copy_claude,
  };
  const withConversations = (reader: Agent | undefined) => ({
    ...origin,
    copy_conversations: copies.copy_conversations && can(reader, "pick_up"),
  });
  const promptPlace = { agent, worktreeId: mainId, folder: origin.folder };
  const finish = async (done: string, show: () => Promise<unknown>) => {
    if (another) form.change({ branch: "" });
    else for (const each of [form, unattended]) each.forget();
    save(`folder:${project_id}`, origin.folder);
    save(`proposed:${project_id}`, true);
    if (!another) return show().then(() => close());
    setStarted(done);
    reload();
  };
  const startTask = async (prompt: string, attachments: string[], draft_key: string) => {
    const wanted = await next.wanted();
    const first = { prompt, attachments, draft_key, rename: true, ...unattended.limits() };
    const task = { ...withConversations(wanted.agent), ...wanted.fields, ...first };
    const session = await withTrust(project_id, null, () => call("task.start", task));
    await finish(`Started ${session.branch}.`, () => showWhenListed(session));
  };
  const queueTask = async (prompt: string, attachments: string[], draft_key: string) => {
    const { agent, fields } = await next.wanted();
    const own = { prompt, attachments, draft_key, is_list: isList, ...unattended.limits() };
    const task = {
      ...withConversations(agent),
      ...fields,
      ...own,
      ...unattended.forTheQueue(fields),
    };
    const added = await withTrust(project_id, null, () => call("task.add", task));
    await finish(`Queued ${plural(added.length, "task")}.`, async () => showPage("overview"));
  };
  const makeWorktree = async () => {
    const { id } = await withTrust(project_id, null, () =>
      call("worktree.new", withConversations(agent)),
    );
    await finish(`Made ${branch}.`, () =>
      whenLive((live) => live.worktrees[id]).then(() => select(id)),
    );
  };
  const unsendable = !!refusalOf(agent, attachments);
  const queue = () => unsendable || submit(() => sendDraft(draftId, queueTask));
  const startNow = () =>
    unsendable || submit(onlyWorktree ? makeWorktree : () => sendDraft(draftId, startTask));
  const start = mustQueue && !onlyWorktree ? queue : startNow;

  return (
    <Dialog
      title={isList ? "Add tasks from a list" : "New task"}
      onClose={close}
      onSubmit={start}
      footer={
        <>
          <Tick className="nowrap" checked={another} onChange={setAnother}>
            Create another
          </Tick>
          <span className="push muted truncate" role="status">
            {!pending && started}
          </span>
          {!mustQueue && (
            <Button disabled={pending || unsendable || !text.trim()} onClick={queue}>
              Add to queue
            </Button>
          )}
          <Button
            type="submit"
            tone="primary"
            disabled={pending || unsendable || !(text.trim() || branch)}
          >
            {pending && <Spinner />}
            {onlyWorktree ? "Create worktree" : mustQueue ? "Add to queue" : "Start task"}{" "}
            <kbd aria-hidden>Enter</kbd>
          </Button>
        </>
      }
    >
      <PromptBox
        draftId={draftId}
        place={promptPlace}
        label={isList ? "List" : "Prompt"}
        placeholder={
          isList
            ? "Paste a Markdown list or issue links. Each unticked item is a task."
            : "What should the agent do? Or paste the link of an issue or pull request."
        }
        onSubmit={start}
      >
        <NewAgentPickers state={next} place={promptPlace} />
      </PromptBox>
      <SandboxNote
        projectId={project_id}
        agent={agent}
        mode={next.options?.mode}
        onChoose={(mode) => next.change({ mode })}
      />
      <div className="row">
        <SelectField
          label="Project"
          value={project_id}
          onChange={(event) => {
            form.forget();
            keep(`task:${event.target.value}`, { branch: chosen.branch });
            setProjectId(event.target.value);
          }}
        >
          {projects.map(({ value, label }) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </SelectField>
        <FolderField
          projectId={project_id}
          base={base}
          value={folder}
          onChange={(folder) => form.change({ folder })}
        />
      </div>
      <div className="row">
        <BranchFields
          branches={branches}
          bases={isStacked || (settings?.autoUseDefaultBranch && !note) ? undefined : bases}
          start={{ branch: chosen.branch, base: base ?? "" }}
          onlyBase={isList}
          onChange={form.change}
        />
      </div>
      {note && <p className="muted small">{note}</p>}
      {loose && (
        <div>
          <Tick checked={bring_changes} onChange={(on) => setBringFrom(on ? place : "")}>
            Bring the uncommitted work in {loose.base} ({plural(loose.count, "file")})
          </Tick>
          <p className="muted small truncate" title={loose.files}>
            {bring_changes ? "The task gets a copy of" : "Otherwise the task lacks"} {loose.files}
          </p>
        </div>
      )}
      <UnattendedFields projectId={project_id} form={unattended} chats={next.offer?.chats ?? []} />
      <Fold id="task-copies" summary={<span className="small">What is copied</span>}>
        <Tick
          checked={copies.copy_claude}
          onChange={(copy_claude) => save(`copying:${project_id}`, { ...copying, copy_claude })}
        >
          Agents' instructions and settings that are not in git
        </Tick>
        {can(agent, "pick_up") && (
          <Tick
            checked={copies.copy_conversations}
            onChange={(on) => save(`copying:${project_id}`, { ...copying, copy_conversations: on })}
          >
            The main checkout's conversations with {agent?.name}
          </Tick>
        )}
      </Fold>
      {!offered && <SetUpOffer projectId={project_id} />}
      {pending && job && <JobProgress job={job} output />}
      <Callout problem={problem} />
      {!(problem && agent) && <SetupProblems projectId={project_id} agent={agent} />}
    </Dialog>
  );
}
