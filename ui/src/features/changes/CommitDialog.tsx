import { useEffect, useState } from "react";
import { call, useLive } from "../../api";
import { save, useSaved } from "../../api/saved";
import type { Uncommitted, Worktree } from "../../api/types";
import { useQuery } from "../../api/useQuery";
import { Button } from "../../kit/Button";
import { Dialog } from "../../kit/Dialog";
import type { Close } from "../../kit/dialogs";
import { FilePath } from "../../kit/FilePath";
import { SubmitButtons, TextArea, Tick } from "../../kit/Form";
import { plural } from "../../kit/format";
import { useSubmit } from "../../kit/hooks";
import { Loading } from "../../kit/indicators";
import { attempt, showToast } from "../../kit/toasts";
import { JobFailure, WorktreeJob } from "../projects/JobProgress";
import { inTrust } from "../projects/TrustDialog";
import { Dependencies } from "./Dependencies";
import { FileFacts } from "./FileList";
import "./changes.css";

const LISTED = 300;

/** What the user has typed, or else a suggestion: a plain one at once, then Haiku's. */
export function useCommitMessage(worktree_id: string, wanted: boolean, subject = "") {
  const typed = useSaved(`draft:commit:${worktree_id}`);
  const [suggested, setSuggested] = useState("");
  useEffect(() => {
    let current = wanted;
    const suggest = async (quick: boolean) => {
      const text = current && (await call("worktree.suggestMessage", { worktree_id, quick }));
      if (current && text) setSuggested(text);
    };
    // Ticking several files in a row asks Haiku once.
    const timer = setTimeout(() => attempt(quick.then(() => suggest(false))), subject ? 800 : 0);
    const quick = suggest(true).catch(() => {});
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [worktree_id, wanted, subject]);
  const [edited, setEdited] = useState(false);
  // A stray Enter or space is no message, and must not keep the suggestion away.
  const message = edited || typed?.trim() ? (typed ?? "") : suggested;
  const setMessage = (text: string) => {
    if (!message && !text.trim()) return;
    setEdited(true);
    save(`draft:commit:${worktree_id}`, text);
  };
  return [message, setMessage] as const;
}

const stampsOf = (files: Uncommitted[]) => files.map(({ path, stamp }) => path + stamp).join();

/** Its list stays as it was shown while an agent writes, and the commit holds just that. */
export function CommitDialog({ worktree, close }: { worktree: Worktree; close: Close }) {
  const worktree_id = worktree.id;
  const revision = useLive((live) => live.worktrees[worktree_id]?.revision);
  const isMerging = useLive((live) => live.worktrees[worktree_id]?.operation === "merge");
  const listing = useQuery("worktree.uncommitted", { worktree_id });
  const latest = useQuery("worktree.uncommitted", { worktree_id }, revision).data;
  const files = listing.data ?? [];
  const isBehind = listing.data && latest && stampsOf(latest) !== stampsOf(files);
  const canCommit = files.length > 0 || (isMerging && listing.data !== undefined);
  const [ticking, setTicking] = useState(0);
  const staged = files.filter((file) => file.staged !== "no");
  const subject = staged.map(({ path }) => path).join();
  const [message, setMessage] = useCommitMessage(worktree_id, files.length > 0, subject);
  const { pending, problem, submit } = useSubmit();

  const stage = (paths: string[], staged: boolean) => {
    const work = inTrust(worktree, () => call("worktree.stage", { worktree_id, paths, staged }));
    setTicking((count) => count + 1);
    attempt(work.finally(listing.reload).finally(() => setTicking((count) => count - 1)));
  };
  const commit = async () => {
    const everything = staged.length === 0;
    const shown = (everything ? files : staged).map(({ path, old_path, stamp, staged_stamp }) => ({
      path,
      old_path,
      stamp: everything ? stamp : staged_stamp,
    }));
    try {
      const wanted = { worktree_id, message, everything, shown };
      await inTrust(worktree, () => call("worktree.commit", wanted));
    } catch (error) {
      await listing.reload();
      throw error;
    }
    setMessage("");
    showToast({ message: `Committed: ${message.split("\n")[0]}`, done: true });
    close();
  };
  return (
    <Dialog
      title="Commit"
      onClose={close}
      onSubmit={() => submit(commit)}
      footer={
        <>
          {isBehind && !pending && (
            <Button tone="quiet" onClick={listing.reload}>
              Files have changed: list them again
            </Button>
          )}
          <span className="push" />
          <SubmitButtons
            pending={pending}
            disabled={!canCommit || !message.trim() || ticking > 0}
            onCancel={close}
          >
            {staged.length ? `Commit ${plural(staged.length, "staged file")}` : "Commit all"}
          </SubmitButtons>
        </>
      }
    >
      <TextArea
        label="Message"
        data-autofocus
        value={message}
        onChange={(event) => setMessage(event.target.value)}
      />
      {!listing.data && !listing.problem && <Loading />}
      {listing.data?.length === 0 && !isBehind && (
        <p className="muted">
          {isMerging
            ? "The merge changes no file. A commit concludes it."
            : "Everything is committed."}
        </p>
      )}
      {files.length > 0 && (
        <div className="field">
          <span>Tick files to stage them, and commit only those</span>
          <ul className="file-box" aria-label="Uncommitted files">
            {files.slice(0, LISTED).map((file) => (
              <li key={file.path}>
                <Tick
                  checked={file.staged !== "no"}
                  onChange={(checked) => stage([file.path], checked)}
                >
                  <FilePath path={file.path} />
                  {file.staged === "partly" && <span className="amber small nowrap">in part</span>}
                  <FileFacts file={file} />
                </Tick>
              </li>
            ))}
            {files.length > LISTED && <li className="muted">and {files.length - LISTED} more</li>}
          </ul>
        </div>
      )}
      <Dependencies files={staged.length ? staged : files} />
      {pending && <WorktreeJob kind="commit" worktreeIds={[worktree_id]} />}
      <JobFailure problem={problem ?? listing.problem} />
    </Dialog>
  );
}
