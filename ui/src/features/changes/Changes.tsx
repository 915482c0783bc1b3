import { CircleCheck } from "lucide-react";
import { type KeyboardEvent, useCallback, useMemo, useRef, useState } from "react";
import { useSaved } from "../../api/saved";
import type { ListedChange, Worktree } from "../../api/types";
import { useQuery } from "../../api/useQuery";
import { Button } from "../../kit/Button";
import { Callout } from "../../kit/Callout";
import { Empty } from "../../kit/Empty";
import { useHeld } from "../../kit/hooks";
import { Loading } from "../../kit/indicators";
import { attempt } from "../../kit/toasts";
import { Commits } from "./Commits";
import { ComparePicker } from "./ComparePicker";
import { Conflicts } from "./Conflicts";
import { type Comparison, choiceOf, compareWith, comparisonOf } from "./comparison";
import { Reading, type ReadingHandle } from "./Reading";
import { SendReview } from "./SendReview";
import { SubmoduleEdits } from "./SubmoduleEdits";
import { askToRestore } from "./undo";
import type { Draft } from "./useDraft";
import { inTreeOrder, useListing } from "./useListing";
import { keptPlace } from "./useReader";
import { useViewed } from "./viewed";
import "./changes.css";

/** The tree is beside the diff where there is room for that, or too little to have it above. */
const hasRoom = ({ clientWidth, clientHeight }: HTMLElement) =>
  clientWidth >= (clientHeight < 560 ? 580 : 760);

function whyEmpty({ step_id, scope }: Comparison, parent: string | null) {
  if (step_id) return "No file has changed in this turn.";
  if (scope === "parent") return `Edits and commits since ${parent} show up here as they happen.`;
  if (scope === "review")
    return "Nothing has changed since you sent your review or viewed each file.";
  return scope === "uncommitted"
    ? "Edits show up here as they happen."
    : "Both sides have the same files.";
}

function useRoom() {
  const [isRoomy, setRoomy] = useState(false);
  const ref = useCallback((element: HTMLDivElement) => {
    const measure = () => setRoomy(hasRoom(element));
    const sizes = new ResizeObserver(measure);
    sizes.observe(element);
    measure();
    return () => sizes.disconnect();
  }, []);
  return [isRoomy, ref] as const;
}

/** A file that is marked viewed is no longer new, but it stays, folded, until the reader leaves. */
function useWithJustViewed(
  files: ListedChange[] | undefined,
  round: string,
  stays: (file: ListedChange) => boolean,
) {
  const shown = useRef({ round, files });
  shown.current.files = useMemo(() => {
    const earlier = shown.current.round === round ? (shown.current.files ?? []) : [];
    const listed = new Set(files?.map(({ path }) => path));
    const kept = earlier.filter((file) => !listed.has(file.path) && stays(file));
    return files && kept.length ? inTreeOrder([...files, ...kept]) : files;
  }, [files]);
  shown.current.round = round;
  return shown.current.files;
}

/** The changed files, their diff and the commits. Its stylesheet fits it to a panel or a tab. */
export function Changes({ worktree: live }: { worktree: Worktree }) {
  const [draft, setDraft] = useState<Draft>();
  const editing = { draft, setDraft };
  // Nothing that an agent does may move or close the box in which a comment is being written.
  const hold = draft !== undefined;
  const worktree = useHeld(live, hold);
  const { id, parent } = worktree;
  const which = { worktree_id: id };
  const steps = useHeld(useQuery("step.list", which, live.revision).data, hold) ?? [];
  const history = `${live.head} ${live.ahead} ${live.parent}`;
  const log = useQuery("worktree.log", live.ahead ? which : null, history);
  const commits = useHeld(log.data, hold) ?? [];
  const comparison = comparisonOf(worktree, steps, useSaved(`scope:${id}`));
  const choice = choiceOf(comparison);
  const step = steps.find((each) => each.id === comparison.step_id);
  const isSince = comparison.scope === "review";

  const listing = useListing(live, comparison, !keptPlace(comparison));
  const viewed = useViewed(comparison, () => isSince && listing.reload());
  const all = useWithJustViewed(listing.files, choice, (file) => isSince && viewed.isViewed(file));
  const isHeld = useHeld(choice, hold) === choice && hold;
  const [files, problem] = [useHeld(all, isHeld), useHeld(listing.problem, isHeld)];
  const isPartial = useHeld(!!listing.isPartial, isHeld);
  const reading = useRef<ReadingHandle>(null);
  const [isRoomy, frame] = useRoom();
  const onKeyDown = (event: KeyboardEvent) => {
    // React also passes on the keys of menus that were opened here.
    if (event.currentTarget.contains(event.target as Node)) reading.current?.onKeyDown(event);
  };
  const notices = (
    <>
      <Callout problem={problem}>
        <Button onClick={listing.reload}>Try again</Button>
        {comparison.target && (
          <Button onClick={() => compareWith(id, "parent")}>Show all changes</Button>
        )}
      </Callout>
      <Conflicts worktree={worktree} />
      <SubmoduleEdits id={id} />
    </>
  );

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it hears the keys of the lists inside it
    <div ref={frame} className={`changes ${isRoomy ? "roomy" : ""}`} onKeyDown={onKeyDown}>
      <header className="row">
        <ComparePicker {...{ worktree, comparison, steps, commits }} />
        {step && (
          <Button className="nowrap" onClick={() => attempt(askToRestore(step, "step"))}>
            Undo…
          </Button>
        )}
        {!!files?.length && !isPartial && (
          <span className="muted small nowrap push viewed-count">
            {files.filter(viewed.isViewed).length} of {files.length} viewed
          </span>
        )}
      </header>
      {files?.length ? (
        <Reading
          key={choice}
          {...{ worktree, comparison, files, isPartial, viewed, editing, notices }}
          latest={listing.files}
          reload={listing.reload}
          handle={reading}
          onFirstScreen={listing.onFirstScreen}
        />
      ) : (
        <div className="diff-area fill">
          {notices}
          {!files && !problem && <Loading />}
          {files && (
            <Empty icon={CircleCheck} title="No changes">
              {whyEmpty(comparison, parent)}
            </Empty>
          )}
        </div>
      )}
      <Commits {...{ worktree, commits, choice, isRoomy }} />
      <div className="changes-sending">
        <SendReview
          worktree={worktree}
          steps={step ? [step, ...steps] : steps}
          editing={editing}
          shown={files ?? []}
          onShow={(comment) => reading.current?.showComment(comment)}
          onSent={listing.reload}
        />
      </div>
    </div>
  );
}
