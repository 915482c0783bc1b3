import { Pencil } from "lucide-react";
import { useEffect, useRef } from "react";
import type { Input } from "../../api/commands";
import { useKept } from "../../api/kept";
import type { ConflictBlock, ConflictedFile, Operation } from "../../api/types";
import { useQuery } from "../../api/useQuery";
import { Button } from "../../kit/Button";
import { Callout } from "../../kit/Callout";
import { offerFocusInDialog } from "../../kit/focus";
import { Loading } from "../../kit/indicators";
import { openFile } from "../../model/openFile";
import { CodeEditor } from "../files/CodeEditor";

type Choice = Omit<Input<"operation.choose">, "worktree_id">;
/** `then` runs once the choice has been made. */
export type Choose = (choice: Choice, then?: () => void) => void;
type Take = (take: Choice["take"], text?: string, then?: () => void) => void;

const BLOCKS_SHOWN = 50;

function Side({ name, text, tone }: { name: string; text: string; tone: string }) {
  return (
    <figure className={`side ${tone}`}>
      <figcaption className="small truncate">{name}</figcaption>
      {text ? <pre>{text}</pre> : <p className="muted small">No lines</p>}
    </figure>
  );
}

interface BlockProps {
  /** Names the conflict wherever it moves to, for its unsaved edit. */
  id: string;
  path: string;
  block: ConflictBlock;
  operation: Operation;
  isFirst: boolean;
  take: Take;
}

function Block({ id, path, block, operation: { ours, theirs }, isFirst, take }: BlockProps) {
  const [draft, setDraft] = useKept<string | undefined>(id, undefined);
  const forget = () => setDraft(undefined);
  const box = useRef<HTMLElement>(null);
  const edit = () => {
    setDraft(block.ours + block.theirs);
    setTimeout(() => box.current?.querySelector<HTMLElement>(".cm-content")?.focus());
  };
  return (
    <section ref={box} className="conflict" aria-label={`Conflict at line ${block.line}`}>
      <header className="row wrap">
        <span className="muted small">Line {block.line}</span>
        <span className="push" />
        {draft === undefined ? (
          <>
            <Button data-autofocus={isFirst || undefined} onClick={() => take("ours")}>
              <span className="truncate">Take {ours}</span>
            </Button>
            <Button onClick={() => take("theirs")}>
              <span className="truncate">Take {theirs}</span>
            </Button>
            <Button title={`First ${ours}, then ${theirs}`} onClick={() => take("both")}>
              Both
            </Button>
            <Button icon={Pencil} onClick={edit}>
              Edit
            </Button>
          </>
        ) : (
          <>
            <Button onClick={forget}>Discard the edit</Button>
            <Button tone="primary" onClick={() => take("text", draft, forget)}>
              Use this text
            </Button>
          </>
        )}
      </header>
      {block.before && <pre className="muted">{block.before}</pre>}
      <div className="sides">
        <Side name={ours} text={block.ours} tone="ours" />
        <Side name={theirs} text={block.theirs} tone="theirs" />
        {block.base !== null && <Side name="Before both" text={block.base} tone="base" />}
      </div>
      {draft !== undefined && (
        <CodeEditor label="Result" path={path} value={draft} onChange={setDraft} />
      )}
      {block.after && <pre className="muted">{block.after}</pre>}
    </section>
  );
}

/** The file that git put aside for this one's path, which may be this one itself. */
const asideOf = (file: ConflictedFile, { files }: Operation) =>
  file.put_aside_from ? file : files.find(({ put_aside_from }) => put_aside_from === file.path);

/** Why git could put no markers in a file. */
function cause(file: ConflictedFile, operation: Operation) {
  const { has_ours, has_theirs, has_base } = file;
  const { ours, theirs } = operation;
  if (has_ours && has_theirs) {
    const verb = has_base ? "changed" : "added";
    return `Both sides ${verb} it, and it cannot be merged line by line.`;
  }
  if (!has_ours && !has_theirs) return "Both sides moved it away, each to another name.";
  const [keeper, other] = has_ours ? [ours, theirs] : [theirs, ours];
  const aside = asideOf(file, operation);
  if (aside) {
    const owner = aside === file ? keeper : other;
    return `${aside.put_aside_from} is a file on one side, and a link or a folder on the other. Git put the version of ${owner} aside as ${aside.path}. To use that one, move it back in the Terminal tab.`;
  }
  return has_base
    ? `It was changed or moved here in ${keeper}, and deleted in ${other}.`
    : `This version comes from ${keeper}. It, or the folder that it was put in, was renamed in ${other}.`;
}

/** The same conflict has the same name after others in its file have been resolved. */
function nameOf(blocks: ConflictBlock[], index: number) {
  const texts = blocks.map(({ ours, theirs }) => `${ours}\0${theirs}`);
  const text = texts[index] ?? "";
  let hash = 0;
  for (let at = 0; at < text.length; at++) hash = (Math.imul(hash, 31) + text.charCodeAt(at)) | 0;
  return `${hash}:${texts.slice(index + 1).filter((other) => other === text).length}`;
}

interface FileConflictsProps {
  worktreeId: string;
  operation: Operation;
  file: ConflictedFile;
  pending: boolean;
  choose: Choose;
  onLeave: () => void;
}

export function FileConflicts(props: FileConflictsProps) {
  const { worktreeId, operation, pending, choose, onLeave } = props;
  const { path } = props.file;
  const wanted = { worktree_id: worktreeId, path };
  const { data: file, problem } = useQuery("operation.file", wanted, props.file.digest);
  useEffect(offerFocusInDialog, [file]);
  if (!file) return problem ? <Callout problem={problem} /> : <Loading />;
  const { blocks, digest, state, first_marker } = file;
  const { ours, theirs } = operation;
  const takeAt =
    (block?: number): Take =>
    (take, text, then) =>
      choose({ path, digest, block, take, text }, then);
  const takeAll = takeAt();
  const open = () => {
    onLeave();
    openFile(worktreeId, path, { line: first_marker ?? undefined, edit: true });
  };
  const exists = file.has_ours || file.has_theirs;
  const label = (side: string, has: boolean) => {
    if (has) return file.put_aside_from ? "Keep it under this name" : `Take ${side}`;
    return exists && !asideOf(file, operation) ? `Delete it, as ${side}` : "Delete it";
  };
  return (
    <fieldset className="conflicts stack" disabled={pending || digest !== props.file.digest}>
      <header className="row wrap">
        <span className="mono truncate" title={path}>
          {path}
        </span>
        <span className="push" />
        {blocks.length > 1 && (
          <>
            <Button onClick={() => takeAll("ours")}>All from {ours}</Button>
            <Button onClick={() => takeAll("theirs")}>All from {theirs}</Button>
          </>
        )}
        {exists && <Button onClick={open}>Open the file</Button>}
      </header>
      {state === "resolved" && <p className="muted">It has no conflict left.</p>}
      {state === "markers" && blocks.length === 0 && (
        <p>A conflict marker is left at line {first_marker}. Open the file, and edit it out.</p>
      )}
      {state === "choice" && (
        <>
          <p>{cause(file, operation)}</p>
          <div className="row wrap">
            <Button data-autofocus onClick={() => takeAll("ours")}>
              {label(ours, file.has_ours)}
            </Button>
            {exists && (
              <>
                <Button onClick={() => takeAll("theirs")}>{label(theirs, file.has_theirs)}</Button>
                <Button onClick={() => takeAll("file")}>Keep it as it is now</Button>
              </>
            )}
          </div>
        </>
      )}
      {blocks.slice(0, BLOCKS_SHOWN).map((block, index) => {
        const id = `conflict:${worktreeId}:${path}:${nameOf(blocks, index)}`;
        return (
          <Block
            key={id}
            id={id}
            path={path}
            block={block}
            operation={operation}
            isFirst={index === 0}
            take={takeAt(index)}
          />
        );
      })}
      {blocks.length > BLOCKS_SHOWN && (
        <p className="muted">{blocks.length - BLOCKS_SHOWN} more follow as you resolve these.</p>
      )}
    </fieldset>
  );
}
