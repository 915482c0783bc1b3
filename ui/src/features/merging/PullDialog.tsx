import { ExternalLink } from "lucide-react";
import { useEffect, useState } from "react";
import { call, useLive } from "../../api";
import { openLink } from "../../api/bridge";
import type { Input } from "../../api/commands";
import { useKept, useKeptForm } from "../../api/kept";
import { save, useSaved } from "../../api/saved";
import type { PullRequest, Worktree } from "../../api/types";
import { useQuery } from "../../api/useQuery";
import { Button } from "../../kit/Button";
import { Callout } from "../../kit/Callout";
import { confirm, Dialog } from "../../kit/Dialog";
import { type Close, showDialog } from "../../kit/dialogs";
import { TextField } from "../../kit/Field";
import { Choices, SubmitButtons, TextArea, Tick } from "../../kit/Form";
import { plural } from "../../kit/format";
import { Loading } from "../../kit/indicators";
import { attempt } from "../../kit/toasts";
import { JobFailure, WorktreeJob } from "../projects/JobProgress";
import { inTrust } from "../projects/TrustDialog";
import { handOver } from "../sessions/handOver";
import { CommitFirst, useCommitFirst } from "./CommitFirst";
import { CommitList, UNCOMMITTED_WORK } from "./CommitList";
import { METHODS, type Method } from "./MergeDialog";
import { PushDialog } from "./PushDialog";
import { CHECK_LOOKS, isOpen, worstCheck } from "./pulls";
import { usePushSubmit } from "./usePushSubmit";

const STATES = {
  open: "Open",
  draft: "Draft",
  queued: "Queued: GitHub merges it once its checks have passed",
  merged: "Merged",
  closed: "Closed",
};
const REVIEWS = { approved: "Approved", changes_requested: "Changes requested" };

const formOf = (worktreeId: string) => `pull:${worktreeId}`;
const refresh = (project_id: string) => call("pull.refresh", { project_id, at_once: true });

/** The commits that a push would send, and a push of no more than those. */
function usePush(worktree: Worktree) {
  const worktree_id = worktree.id;
  const revision = `${worktree.head} ${worktree.unpushed} ${worktree.pull?.head}`;
  const { data: draft, problem, reload } = useQuery("pull.draft", { worktree_id }, revision);
  const first = useCommitFirst([worktree_id]);
  const push = async (details: Partial<Input<"pull.open">> = {}) => {
    const seen = { head: draft?.head, listed: draft?.unpushed, shown: first.shownIn(worktree_id) };
    const wanted = { worktree_id, ...details, ...first.input, ...seen };
    try {
      await inTrust(worktree, () => call("pull.open", wanted));
    } finally {
      void reload();
    }
    if (first.worded) save(`draft:commit:${worktree_id}`, "");
  };
  const added = first.input.leave_uncommitted ? [] : [UNCOMMITTED_WORK];
  const count = (draft?.unpushed ?? 0) + added.length;
  const list = draft && count > 0 && (
    <div className="field">
      <span>
        {plural(count, "commit")} to push
        {draft.from_parent > 0 &&
          `, including ${draft.from_parent} from ${worktree.parent} that ${draft.remote} does not have yet`}
      </span>
      <CommitList label="Commits to push" commits={[...added, ...draft.listed]} count={count} />
    </div>
  );
  return { draft, refusal: problem, first, push, list, reload };
}

function NewPull({ worktree, close }: { worktree: Worktree; close: Close }) {
  const worktree_id = worktree.id;
  const { draft, refusal, first, push, list, reload } = usePush(worktree);
  const { pending, problem, submit } = usePushSubmit(worktree_id, reload);
  const usual = draft?.commits ? draft.title : first.message.split("\n")[0];
  const { fields, change, bind, forget } = useKeptForm(formOf(worktree_id), {
    title: usual ?? "",
    body: draft?.body ?? "",
    draft: false,
  });
  const open = () => push({ ...fields, only_opens: true }).then(forget);
  const other = !pending && worktree.pull && isOpen(worktree.pull) ? worktree.pull : undefined;
  return (
    <Dialog
      title="New pull request"
      onClose={close}
      onSubmit={() => submit(open)}
      footer={
        <>
          <Tick checked={fields.draft} onChange={(on) => change({ draft: on })}>
            As a draft
          </Tick>
          <span className="push" />
          <SubmitButtons
            pending={pending}
            disabled={!draft || !first.ready || !!other}
            onCancel={close}
          >
            Push and open
          </SubmitButtons>
        </>
      }
    >
      {!draft && !refusal && <Loading />}
      {draft && (
        <>
          <p className="muted">
            Pushes <b>{worktree.branch}</b> to {draft.remote}, to be merged into <b>{draft.base}</b>
            .
          </p>
          {list}
          <TextField label="Title" maxLength={256} {...bind("title")} />
          <TextArea label="Description" rows={4} {...bind("body")} />
          <CommitFirst state={first} />
        </>
      )}
      {pending && <WorktreeJob worktreeIds={[worktree_id]} />}
      {other ? (
        <Callout
          warning
          problem={{
            message: `${worktree.branch} already has the open pull request #${other.number}.`,
            hint: "Copy what you want to keep of this title and description.",
          }}
        >
          <Button onClick={forget}>Discard them and show #{other.number}</Button>
        </Callout>
      ) : (
        <JobFailure problem={problem ?? refusal} />
      )}
    </Dialog>
  );
}

interface OpenPullProps {
  worktree: Worktree;
  pull: PullRequest;
  close: Close;
}

function OpenPull({ worktree, pull, close }: OpenPullProps) {
  const { id: worktree_id, project_id } = worktree;
  const { draft, refusal, first, push, list, reload } = usePush(worktree);
  const method = (useSaved(`method:${project_id}`) ?? "squash") as Method;
  const { pending, problem, submit } = usePushSubmit(worktree_id, reload);
  const commitsFirst = !first.input.leave_uncommitted;
  const takesPushes: boolean = isOpen(pull);
  const isOnlyBehind = draft?.is_behind && !draft.unpushed;
  const differs = !!pull.head && pull.head !== worktree.head && !isOnlyBehind;
  const hasNews = takesPushes && !draft?.is_rewritten && (commitsFirst || differs);
  const isListed = draft?.head === worktree.head;
  const force = async () => {
    await showDialog("push", (done) => <PushDialog worktree={worktree} close={done} />);
    await Promise.all([reload(), refresh(project_id)]);
  };
  const addToIt = () => push({ only_adds: true });
  const merge = async () => {
    const { head, base, merge_queue: queue } = pull;
    const later = `GitHub will merge it into ${base} by itself, once its checks have passed.`;
    if (queue && !(await confirm("Add to the merge queue?", later, "Add to queue"))) return;
    const wanted = { worktree_id, method, head, queue, leave_uncommitted: !first.wanted };
    const now = await call("pull.merge", wanted);
    if (now.state === "merged") close();
  };
  const send = (topic: "checks" | "threads") =>
    submit(() => handOver(worktree, { topic }).then(() => close()));
  const facts = [
    STATES[pull.state],
    pull.review && REVIEWS[pull.review],
    pull.conflicting && `Conflicts with ${pull.base}`,
  ];
  return (
    <Dialog
      title={`#${pull.number} ${pull.title}`}
      onClose={close}
      footer={
        <>
          <Button icon={ExternalLink} onClick={() => attempt(openLink(pull.url))}>
            Open on GitHub
          </Button>
          <span className="push" />
          {hasNews && (
            <Button disabled={pending || !isListed || !first.ready} onClick={() => submit(addToIt)}>
              {commitsFirst ? "Commit and push" : "Push"}
            </Button>
          )}
          <Button
            tone="primary"
            disabled={pending || pull.state !== "open" || !first.ready || commitsFirst}
            onClick={() => submit(merge)}
          >
            {pull.merge_queue ? "Add to merge queue…" : "Merge pull request"}
          </Button>
        </>
      }
    >
      <p className="muted">{facts.filter(Boolean).join(" · ")}</p>
      {takesPushes && draft?.is_behind && (
        <Callout
          warning
          problem={{
            message: `It has commits that ${worktree.branch} lacks, so Changes does not show them.`,
            hint: "Read them on GitHub before you merge it.",
          }}
        />
      )}
      {takesPushes && draft?.is_rewritten && (
        <Callout
          warning
          problem={{
            message: `${worktree.branch} has been rewritten, and this still has its earlier commits.`,
          }}
        >
          <Button disabled={pending} onClick={() => submit(force)}>
            Push by force…
          </Button>
        </Callout>
      )}
      {pull.checks.length > 0 && (
        <ul className="file-box" aria-label="Checks">
          {pull.checks.map(({ name, state, url }, key) => {
            const { Icon, colour } = CHECK_LOOKS[state];
            return (
              <li key={key} className="row">
                <Icon className={colour} role="img" aria-label={state} />
                <button type="button" className="truncate" onClick={() => attempt(openLink(url))}>
                  {name}
                </button>
              </li>
            );
          })}
        </ul>
      )}
      <div className="row wrap">
        {worstCheck(pull) === "failed" && (
          <Button disabled={pending} onClick={() => send("checks")}>
            Send failed checks to agent
          </Button>
        )}
        <Button disabled={pending} onClick={() => send("threads")}>
          Send review threads to agent
        </Button>
      </div>
      {hasNews && list}
      {takesPushes && <CommitFirst state={first} />}
      {!pull.merge_queue && (
        <Choices
          label="Method"
          value={method}
          choices={METHODS}
          onChange={(next) => save(`method:${project_id}`, next)}
        />
      )}
      {pending && <WorktreeJob worktreeIds={[worktree_id]} />}
      <JobFailure problem={problem ?? (hasNews ? refusal : undefined)} />
    </Dialog>
  );
}

export function PullDialog({ worktreeId, close }: { worktreeId: string; close: Close }) {
  const worktree = useLive((live) => live.worktrees[worktreeId]);
  const [shown, setShown] = useState<PullRequest>();
  const [typed] = useKept<{ title?: string; body?: string }>(formOf(worktreeId), {});
  const projectId = worktree?.project_id;
  useEffect(() => attempt(projectId && refresh(projectId)), [projectId]);
  if (!worktree) return null;
  // One that is merged while on show stays on show until the dialog closes.
  const { pull } = worktree;
  // One that an agent has opened does not take the place of what was typed for another.
  const mayShow = !!shown || !(typed.title || typed.body);
  if (pull && pull !== shown && mayShow && (pull.url === shown?.url || isOpen(pull)))
    setShown(pull);
  return shown ? (
    <OpenPull worktree={worktree} pull={shown} close={close} />
  ) : (
    <NewPull worktree={worktree} close={close} />
  );
}
