import { createContext, Fragment, type ReactNode, useContext, useEffect, useMemo } from "react";
import { useShallow } from "zustand/react/shallow";
import { useLive } from "../api";
import { type Citation, findCitations } from "./citations";
import { keyOf, lookUp, type PathBase, useCitedFiles } from "./citedFiles";
import { openFile } from "./openFile";

const Base = createContext<PathBase | undefined>(undefined);

/** Outside of this, paths stay plain text. */
export function PathsIn({ worktreeId, folder, children }: PathBase & { children: ReactNode }) {
  const base = useMemo(() => ({ worktreeId, folder }), [worktreeId, folder]);
  return <Base value={base}>{children}</Base>;
}

/** The file that each path names, if the worktree has it. */
export function useFilesNamed(paths: string[]) {
  const base = useContext(Base);
  const worktreeId = (paths.length > 0 && base?.worktreeId) || "";
  const revision = useLive((live) => live.worktrees[worktreeId]?.revision);
  useEffect(() => {
    if (base && paths.length) lookUp(base, paths);
  }, [base, paths.join("\0"), revision]);
  const files = useCitedFiles(
    useShallow((known) => paths.map((path) => base && known[keyOf(base, path)])),
  );
  return { worktreeId, files };
}

type Place = Pick<Citation, "path" | "line" | "column">;

function FileLink(props: Place & { worktreeId: string; children: ReactNode }) {
  const { worktreeId, path, line, column, children } = props;
  return (
    <a
      href={`#${encodeURIComponent(path)}`}
      title={`Open ${path}${line ? `:${line}` : ""}`}
      className="path-link"
      draggable={false}
      onAuxClick={(event) => event.preventDefault()}
      onClick={(event) => {
        event.preventDefault();
        openFile(worktreeId, path, { line, column });
      }}
    >
      {children}
    </a>
  );
}

/** Its children, as a link if the whole of `path` names a file. */
export function PathLink({ path, line, column, children }: Place & { children: ReactNode }) {
  const { worktreeId, files } = useFilesNamed([path]);
  if (!files[0]) return children;
  return (
    <FileLink worktreeId={worktreeId} path={files[0]} line={line} column={column}>
      {children}
    </FileLink>
  );
}

/** Plain text, in which each `path` or `path:line` of a file that exists is a link to it. */
export function PathLinks({ text }: { text: string }) {
  const citations = useMemo(() => findCitations(text), [text]);
  const { worktreeId, files } = useFilesNamed(citations.map(({ path }) => path));
  let used = 0;
  const links = citations.map(({ start, end, line, column }, index) => {
    const path = files[index];
    if (!path) return null;
    const before = text.slice(used, start);
    used = end;
    return (
      <Fragment key={start}>
        {before}
        <FileLink worktreeId={worktreeId} path={path} line={line} column={column}>
          {text.slice(start, end)}
        </FileLink>
      </Fragment>
    );
  });
  return (
    <>
      {links}
      {text.slice(used)}
    </>
  );
}
