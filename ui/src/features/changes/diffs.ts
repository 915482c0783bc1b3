/** The diffs of a comparison's files. They are fetched in batches, as the reader comes near them. */

import { call } from "../../api";
import { type Problem, toProblem } from "../../api/failure";
import type { CommentedDiff, ListedChange } from "../../api/types";
import type { Comparison } from "./comparison";

export interface Request {
  file: ListedChange;
  whole: boolean;
  ignoreWhitespace: boolean;
  /** Differs whenever the answer may. */
  key: string;
}

/** With neither a diff nor a problem, the file has no changes any more. */
export interface Fetched {
  request: Request;
  diff?: CommentedDiff;
  problem?: Problem;
}

const BATCH_FILES = 80;
const BATCH_LINES = 4000;

export class Diffs {
  private fetched = new Map<string, Fetched>();
  private wanted: Request[] = [];
  private isBusy = false;
  private comparison: Comparison;
  private onChange: () => void;

  constructor(comparison: Comparison, onChange: () => void) {
    this.comparison = comparison;
    this.onChange = onChange;
  }

  get = (path: string) => this.fetched.get(path);

  lacks = ({ file, key }: Request) => this.get(file.path)?.request.key !== key;

  get isEmpty() {
    return this.fetched.size === 0;
  }

  /** These take the place of all that were wanted before. The first are fetched first. */
  want(requests: Request[]) {
    this.wanted = requests;
    this.fetchNext();
  }

  /** They stay on show until they have been read again. */
  doubt(which: (fetched: Fetched) => unknown) {
    const doubtful = [...this.fetched.values()].filter(which);
    for (const { request, ...rest } of doubtful)
      this.fetched.set(request.file.path, { ...rest, request: { ...request, key: "" } });
    if (doubtful.length) this.onChange();
  }

  private nextBatch() {
    const batch: Request[] = [];
    let lines = 0;
    for (const request of this.wanted.filter(this.lacks)) {
      lines += request.file.added + request.file.deleted;
      if (batch.length && (batch.length === BATCH_FILES || lines > BATCH_LINES)) break;
      batch.push(request);
    }
    return batch;
  }

  private async fetchNext() {
    const batch = this.isBusy ? [] : this.nextBatch();
    if (!batch[0]) return;
    this.isBusy = true;
    const files = batch.map(({ file: { path, old_path }, whole }) => ({ path, old_path, whole }));
    const input = { ...this.comparison, files, ignore_whitespace: batch[0].ignoreWhitespace };
    let [diffs, problem]: [CommentedDiff[], Problem?] = [[]];
    try {
      diffs = await call("worktree.diffs", input);
    } catch (error) {
      problem = toProblem(error);
    }
    for (const request of batch) {
      const { path } = request.file;
      this.fetched.set(path, { request, diff: diffs.find((diff) => diff.path === path), problem });
    }
    this.isBusy = false;
    this.onChange();
  }
}
