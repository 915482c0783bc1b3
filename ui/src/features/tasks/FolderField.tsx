import { useId } from "react";
import { useQuery } from "../../api/useQuery";
import { TextField } from "../../kit/Field";

interface FolderFieldProps {
  projectId: string;
  base: string | undefined;
  /** From the top of the repository. */
  value: string;
  onChange: (folder: string) => void;
}

export function FolderField({ projectId, base, value, onChange }: FolderFieldProps) {
  const list = useId();
  const text = value.trim();
  const { data } = useQuery("worktree.folders", { project_id: projectId, base, text });
  return (
    <>
      <TextField
        label="Folder"
        placeholder="The top"
        list={list}
        value={value}
        onChange={(event) => onChange(event.target.value)}
      />
      <datalist id={list}>
        {data?.map((folder) => folder !== text && <option key={folder} value={folder} />)}
      </datalist>
    </>
  );
}
