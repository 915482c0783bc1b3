import { ChevronDown, ChevronRight, CircleDashed, GitCommitVertical } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { LoggedCommit, Worktree } from "../../api/types";
import { Button } from "../../kit/Button";
import { Elapsed } from "../../kit/indicators";
import { run } from "../../model/action";
import { commitChanges } from "./actions";
import { compareWith } from "./comparison";

const PAGE = 50;

interface CommitsProps {
  worktree: Worktree;
  commits: LoggedCommit[];
  /** The comparison on show. */
  choice: string;
  /** Without room, the list starts folded. */
  isRoomy: boolean;
}

/** Choosing a row shows its diff, and choosing it again goes back to all the changes. */
export function Commits({ worktree, commits, choice, isRoomy }: CommitsProps) {
  const [isOpen = isRoomy, setOpen] = useState<boolean>();
  const [limit, setLimit] = useState(PAGE);
  const row = (value: string, title: string, children: ReactNode) => (
    <button
      key={value}
      type="button"
      className={`commit row ${value === choice ? "selected" : ""}`}
      title={title}
      aria-pressed={value === choice}
      onClick={() => compareWith(worktree.id, value === choice ? "parent" : value)}
    >
      {children}
    </button>
  );
  const commit = (
    <Button className="push" onClick={() => run(commitChanges, { worktree })}>
      Commit…
    </Button>
  );
  return (
    <section className="commits" aria-label="Commits">
      <div className="row">
        <button
          type="button"
          className="row heading"
          aria-expanded={isOpen}
          onClick={() => setOpen(!isOpen)}
        >
          Commits {!isOpen && commits.length > 0 && commits.length}
          {isOpen ? <ChevronDown /> : <ChevronRight />}
        </button>
        {!isOpen && commit}
      </div>
      {isOpen && (
        <div className="commit-list">
          <div className="row">
            {row(
              "uncommitted",
              "What is not committed",
              <>
                <CircleDashed className="muted" /> Uncommitted
              </>,
            )}
            {commit}
          </div>
          {commits.slice(0, limit).map(({ commit, subject, author, committed_at }) =>
            row(
              `commit:${commit}`,
              `${subject}\n${commit.slice(0, 10)} by ${author}`,
              <>
                <GitCommitVertical className="muted" />
                <span className="truncate">{subject}</span>
                <span className="push" />
                <Elapsed since={committed_at} />
              </>,
            ),
          )}
          {commits.length > limit && (
            <button
              type="button"
              className="commit link-button"
              onClick={() => setLimit(limit + PAGE)}
            >
              Show older commits
            </button>
          )}
        </div>
      )}
    </section>
  );
}
