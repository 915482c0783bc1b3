import { FileText, X } from "lucide-react";
import { call } from "../../api";
import { Failure } from "../../api/failure";
import type { Attachment } from "../../api/types";
import { useQuery } from "../../api/useQuery";
import { IconButton } from "../../kit/Button";
import { base64Of } from "../../kit/files";

/** The server has lower limits for most kinds; this one only saves a pointless upload. */
const MAX_BYTES = 10_000_000;

export const BY_PATH = "Put it in the worktree and mention it with @, or give the agent its path.";

export async function upload(file: File): Promise<Attachment> {
  const refuse = (cause: string) =>
    new Failure({
      code: "bad_input",
      message: `${file.name} ${cause}.`,
      hint: BY_PATH,
    });
  if (file.size > MAX_BYTES) throw refuse("is larger than 10 MB");
  return call("attachment.add", { name: file.name, content: await base64Of(file) });
}

function Thumbnail({ id, media_type }: Attachment) {
  const { data } = useQuery("attachment.get", { id });
  return <img alt="" src={data && `data:${media_type};base64,${data}`} />;
}

interface Props {
  files: Attachment[];
  onRemove?: (file: Attachment) => void;
}

export function Attachments({ files, onRemove }: Props) {
  if (files.length === 0) return null;
  return (
    <ul className="attachments row wrap" aria-label="Attachments">
      {files.map((file) => (
        <li key={file.id} className="row small">
          {file.media_type.startsWith("image/") ? <Thumbnail {...file} /> : <FileText />}
          <span className="truncate">{file.name}</span>
          {onRemove && (
            <IconButton icon={X} label={`Remove ${file.name}`} onClick={() => onRemove(file)} />
          )}
        </li>
      ))}
    </ul>
  );
}
