import "./filePath.css";

export function FilePath({ path }: { path: string }) {
  const folder = path.slice(0, path.lastIndexOf("/") + 1);
  return (
    <span className="file-path mono" title={path}>
      <span className="truncate">{folder}</span>
      <span className="truncate">{path.slice(folder.length)}</span>
    </span>
  );
}
