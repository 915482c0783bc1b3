import { DiffStat } from "../../kit/indicators";
import type { FileChange } from "./comparison";

export function FilePath({ path }: { path: string }) {
  const folder = path.slice(0, path.lastIndexOf("/") + 1);
  return (
    <span className="file-path mono" title={path}>
      <span className="truncate">{folder}</span>
      <span className="truncate">{path.slice(folder.length)}</span>
    </span>
  );
}

export function FileFacts({ file }: { file: FileChange }) {
  return (
    <>
      {file.status !== "modified" && <span className="muted small nowrap">{file.status}</span>}
      {file.binary ? <span className="muted small">binary</span> : <DiffStat {...file} />}
    </>
  );
}
