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

/** Its counts of lines, or why git has none. */
export function FileSize({ file }: { file: FileChange }) {
  if (!file.binary) return <DiffStat {...file} />;
  return <span className="muted small nowrap">{file.utf_16 ? "UTF-16" : "binary"}</span>;
}

export function FileFacts({ file }: { file: FileChange }) {
  return (
    <>
      {file.status !== "modified" && <span className="muted small nowrap">{file.status}</span>}
      <FileSize file={file} />
    </>
  );
}
