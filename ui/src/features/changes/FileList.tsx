import { DiffStat } from "../../kit/indicators";
import type { FileChange } from "./comparison";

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
