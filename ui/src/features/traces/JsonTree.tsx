import { useState } from "react";

const OPEN_LEVELS = 3;
const FIRST_CHARACTERS = 2000;
const FIRST_ENTRIES = 100;

function More({ count, onClick }: { count: number; onClick: () => void }) {
  return (
    count > 0 && (
      <button type="button" className="link-button" onClick={onClick}>
        {count.toLocaleString()} more
      </button>
    )
  );
}

export function JsonTree({
  name,
  value,
  depth = 0,
}: {
  name: string;
  value: unknown;
  depth?: number;
}) {
  const [open, setOpen] = useState(depth < OPEN_LEVELS);
  const [portions, setPortions] = useState(1);
  const showMore = () => setPortions(portions * 10);
  if (typeof value !== "object" || value === null) {
    const text = typeof value === "string" ? value : JSON.stringify(value);
    return (
      <p className="verbatim">
        <span className="muted">{name}: </span>
        <span className={typeof value === "string" ? undefined : "accent"}>
          {text.slice(0, portions * FIRST_CHARACTERS)}
        </span>{" "}
        <More count={text.length - portions * FIRST_CHARACTERS} onClick={showMore} />
      </p>
    );
  }
  const entries = Object.entries(value);
  return (
    <details open={open} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary className="muted">
        {name} {Array.isArray(value) ? `[${entries.length}]` : `{${entries.length}}`}
      </summary>
      {open &&
        entries
          .slice(0, portions * FIRST_ENTRIES)
          .map(([key, each]) => <JsonTree key={key} name={key} value={each} depth={depth + 1} />)}
      <More count={entries.length - portions * FIRST_ENTRIES} onClick={showMore} />
    </details>
  );
}
