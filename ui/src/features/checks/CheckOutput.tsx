import { useMemo } from "react";
import type { Check, Worktree } from "../../api/types";
import { useQuery } from "../../api/useQuery";
import { Callout } from "../../kit/Callout";
import { OutputReader } from "../output/ansi";
import { Output } from "../output/Output";

export function CheckOutput({ worktree, check }: { worktree: Worktree; check: Check }) {
  const { key, passed, seconds } = check;
  const wanted = { worktree_id: worktree.id, key };
  const { data, problem } = useQuery("worktree.checkOutput", wanted, seconds);
  const lines = useMemo(() => new OutputReader().add(data ?? ""), [data]);
  return (
    <>
      <Output id={`check:${key}`} lines={lines} failed={!passed} worktreeId={worktree.id} />
      <Callout problem={problem} />
    </>
  );
}
