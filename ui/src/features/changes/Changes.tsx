import { CircleCheck, Columns2, Keyboard, Rows2 } from "lucide-react";
import { type KeyboardEvent, useEffect, useRef, useState } from "react";
import { save, useSaved } from "../../api/saved";
import type { Step, Worktree } from "../../api/types";
import { useQuery } from "../../api/useQuery";
import { Button, IconButton } from "../../kit/Button";
import { Callout } from "../../kit/Callout";
import { Empty } from "../../kit/Empty";
import { formatDuration, plural } from "../../kit/format";
import { useHeld } from "../../kit/hooks";
import { Loading } from "../../kit/indicators";
import { shortcutLabel } from "../../kit/keys";
import { type Choice, Menu, Picker } from "../../kit/Menu";
import { attempt } from "../../kit/toasts";
import { run } from "../../model/action";
import { commitChanges } from "./actions";
import { Conflicts } from "./Conflicts";
import { type Comparison, FileDiffView } from "./FileDiffView";
import { FileList } from "./FileList";
import { SendReview } from "./SendReview";
import { askToRestore } from "./undo";
import { DISCARD_KEY } from "./useChoice";
import type { Draft } from "./useDraft";
import { useViewed } from "./viewed";
import "./changes.css";

const STEPS_OFFERED = 30;
const KEYS = {
  "Next, previous file": "] [",
  "Viewed, and on to the next": "V",
  "Next, previous change": "N P",
  "Next, previous line": "J K",
  "Take in more lines": "Shift+J K",
  Comment: "C",
  "Discard the lines": shortcutLabel(DISCARD_KEY),
};

function stepChoice({ id, kind, label, files, created_at, undone_by }: Step): Choice<string> {
  const size = files === null ? "under way" : plural(files, "file");
  const age = `${formatDuration(Date.now() / 1000 - created_at)} ago`;
  return {
    value: id,
    label: kind === "turn" ? `Turn${label && `: ${label}`}` : label,
    description: [size, age, undone_by && "undone"].filter(Boolean).join(" · "),
  };
}

function KeyHelp() {
  return (
    <Menu trigger={<IconButton icon={Keyboard} label="Review keys" />}>
      {Object.entries(KEYS).map(([does, keys]) => (
        <p key={does} className="menu-item row">
          {does} <kbd className="push">{keys}</kbd>
        </p>
      ))}
    </Menu>
  );
}

/** The changed files and the diff of one. Its stylesheet fits it to a panel or a whole tab. */
export function Changes({ worktree: live }: { worktree: Worktree }) {
  const [draft, setDraft] = useState<Draft>();
  // Nothing that an agent does may move or close the box in which a comment is being written.
  const hold = draft !== undefined;
  const worktree = useHeld(live, hold);
  const { id, parent } = worktree;
  const wanted = useSaved(`scope:${id}`);
  const steps = useHeld(useQuery("step.list", { worktree_id: id }, live.revision).data, hold) ?? [];
  const step = steps.find((each) => each.id === wanted);
  const scope = parent && wanted !== "uncommitted" ? "parent" : "uncommitted";
  const comparison: Comparison = { worktree_id: id, scope, step_id: step?.id };
  const listing = useQuery("worktree.changes", comparison, live.revision);
  const [files, problem] = [useHeld(listing.data, hold), useHeld(listing.problem, hold)];
  const chosen = useSaved(`file:${id}`);
  const file =
    files?.find(({ path }) => path === chosen) ??
    files?.find(({ old_path }) => old_path === chosen) ??
    files?.[0];
  // Else a new file that sorts first would take its place.
  useEffect(() => file && save(`file:${id}`, file.path), [id, file?.path]);
  const split = useSaved("splitDiff") ?? false;
  const { isViewed, toggle } = useViewed(id);
  const body = useRef<HTMLDivElement>(null);

  const scopes: Choice<string>[] = [
    ...(parent ? [{ value: "parent", label: `Against ${parent}` }] : []),
    { value: "uncommitted", label: "Uncommitted" },
    ...steps
      .filter((each) => each.files !== 0)
      .slice(0, STEPS_OFFERED)
      .map(stepChoice),
  ];
  const onKeyDown = (event: KeyboardEvent) => {
    const target = event.target as HTMLElement;
    if (!files || !file || target.matches("textarea") || event.ctrlKey || event.metaKey) return;
    const arrows = target.closest(".file-list") ? { ArrowUp: -1, ArrowDown: 1 } : {};
    const steps: Record<string, number | undefined> = { "[": -1, "]": 1, v: 1, ...arrows };
    const by = steps[event.key];
    if (!by) {
      // The diff's own keys work from the file list too.
      const diff = body.current?.querySelector<HTMLElement>(".hunks");
      if (/^[jknp]$/.test(event.key) && diff && !diff.contains(target)) {
        diff.focus();
        diff.dispatchEvent(new window.KeyboardEvent("keydown", { key: event.key, bubbles: true }));
      }
      return;
    }
    event.preventDefault();
    if (event.key === "v") toggle(file);
    const next = files[files.indexOf(file) + by];
    if (!next || (event.key === "v" && isViewed(file))) return;
    // What has the focus now may be gone once the file changes.
    body.current?.querySelector("section")?.focus();
    save(`file:${id}`, next.path);
  };

  return (
    <div className="changes fill">
      <header className="row">
        <Picker
          label="Compare"
          value={step?.id ?? scope}
          choices={scopes}
          onChange={(next) => save(`scope:${id}`, next)}
        />
        {file && files && (
          <span className="muted small nowrap viewed-count">
            {files.filter(isViewed).length} of {plural(files.length, "file")} viewed
          </span>
        )}
        <span className="push" />
        <KeyHelp />
        <IconButton
          icon={split ? Rows2 : Columns2}
          label={split ? "Unified view" : "Split view"}
          onClick={() => save("splitDiff", !split)}
        />
        {step ? (
          <Button className="nowrap" onClick={() => attempt(askToRestore(step, "step"))}>
            Undo…
          </Button>
        ) : (
          <Button className="nowrap" onClick={() => run(commitChanges, { worktree })}>
            Commit…
          </Button>
        )}
      </header>
      <Callout problem={problem}>
        <Button onClick={listing.reload}>Try again</Button>
      </Callout>
      <Conflicts worktree={worktree} />
      {!files && !problem && <Loading />}
      {files && !file && (
        <Empty icon={CircleCheck} title="No changes">
          {step
            ? "No file has changed in this turn."
            : scope === "parent"
              ? `Edits and commits since ${parent} show up here as they happen.`
              : "Edits show up here as they happen."}
        </Empty>
      )}
      {files && file && (
        // biome-ignore lint/a11y/noStaticElementInteractions: it hears the keys of the lists inside it
        <div ref={body} className="changes-body" onKeyDown={onKeyDown}>
          <FileList
            worktreeId={id}
            files={files}
            selected={file}
            onSelect={(path) => save(`file:${id}`, path)}
          />
          <FileDiffView
            key={`${step?.id ?? scope}:${file.path}:${split}`}
            worktree={live}
            editing={{ draft, setDraft }}
            comparison={comparison}
            file={file}
            split={split}
          />
        </div>
      )}
      <SendReview
        worktree={worktree}
        steps={step ? [step, ...steps] : steps}
        editing={{ draft, setDraft }}
      />
    </div>
  );
}
