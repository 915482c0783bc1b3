import type { Uncommitted } from "../../api/types";
import { Callout } from "../../kit/Callout";
import { listed } from "../../kit/format";

/** A warning that a commit of these files would take installed packages with it. */
export function Dependencies({ files }: { files: Uncommitted[] }) {
  const folders = [...new Set(files.flatMap(({ dependencies }) => dependencies ?? []))];
  if (folders.length === 0) return null;
  const message = `This includes ${listed(folders, 3)}, which probably belongs in .gitignore.`;
  return <Callout warning problem={{ message }} />;
}
