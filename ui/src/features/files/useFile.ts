import { useCallback, useEffect, useRef, useState } from "react";
import { call } from "../../api";
import { type Problem, toProblem } from "../../api/failure";
import type { FileContent } from "../../api/types";
import type { FileId } from "./places";

interface Reading {
  file?: FileContent;
  problem?: Problem;
}

/**
 * Follows one file. Its text is sent again only if it has changed. With `startFirst`, the start of a
 * long one comes ahead of the rest.
 */
export function useFile({ worktree_id, path }: FileId, revision: number, startFirst: boolean) {
  const [reading, setReading] = useState<Reading>({});
  const state = useRef({
    tail: Promise.resolve(),
    newest: 0,
    file: reading.file,
    startFirst,
  }).current;

  const reload = useCallback(() => {
    const turn = ++state.newest;
    state.tail = state.tail.then(async () => {
      if (turn !== state.newest) return;
      const before = state.file;
      let next: Reading;
      try {
        const wanted = { worktree_id, path, known: before?.digest, only_start: state.startFirst };
        state.startFirst = false;
        next = { file: (await call("file.read", wanted)) ?? before };
      } catch (error) {
        const problem = toProblem(error);
        next = problem.code === "offline" && before ? { file: before } : { problem };
      }
      if (state.file !== before) return; // A save has told us of a newer one.
      state.file = next.file;
      setReading((now) => (next.file && next.file === now.file ? now : next));
    });
  }, [worktree_id, path, state]);

  useEffect(reload, [reload, revision]);
  useEffect(() => {
    if (reading.file?.is_partial) requestAnimationFrame(() => setTimeout(reload));
  }, [reading.file, reload]);
  // A file that git ignores is not watched.
  useEffect(() => {
    addEventListener("focus", reload);
    return () => removeEventListener("focus", reload);
  }, [reload]);

  const take = (file: FileContent) => {
    state.file = file;
    setReading({ file });
    reload();
  };
  return { ...reading, reload, take };
}
