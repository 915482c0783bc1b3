import { LoaderCircle } from "lucide-react";
import { useEffect, useState } from "react";
import { formatDuration } from "./format";

export const Spinner = () => <LoaderCircle className="spinner" />;

/** Stands in for a view's content. It stays unseen if that comes quickly. */
export const Loading = () => (
  <p className="loading row muted" role="status">
    <Spinner /> Loading…
  </p>
);

export function DiffStat({ added, deleted }: { added: number; deleted: number }) {
  return (
    <span className="diff-stat mono">
      <span className="green">+{added}</span> <span className="red">-{deleted}</span>
    </span>
  );
}

/** The time since `since` (seconds since the epoch). It wakes only when its text may change. */
export function Elapsed({ since }: { since: number }) {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setTimeout(() => setNow(Date.now()), now / 1000 - since < 60 ? 1000 : 30_000);
    return () => clearTimeout(timer);
  }, [now, since]);
  return <span className="muted small nowrap">{formatDuration(now / 1000 - since)}</span>;
}
