import { GitCommitVertical } from "lucide-react";
import "./merging.css";

const LISTED = 100;
export const UNCOMMITTED_WORK = { commit: "new", subject: "Uncommitted work", author: "" };

interface CommitListProps {
  label: string;
  commits: { commit: string; subject: string; author: string }[];
  /** How many there are in all. */
  count?: number;
  authors?: boolean;
}

export function CommitList({ label, commits, count = commits.length, authors }: CommitListProps) {
  const listed = commits.slice(0, LISTED);
  if (count === 0) return null;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, also by key
    <ul className="file-box short" aria-label={label} tabIndex={0}>
      {listed.map(({ commit, subject, author }) => (
        <li key={commit} className="row">
          <GitCommitVertical className="muted" />
          <span className="truncate" title={subject}>
            {subject}
          </span>
          <span className="push muted small nowrap">
            {authors && `${author} `}
            <code>{commit.slice(0, 7)}</code>
          </span>
        </li>
      ))}
      {count > listed.length && <li className="muted">and {count - listed.length} more</li>}
    </ul>
  );
}
