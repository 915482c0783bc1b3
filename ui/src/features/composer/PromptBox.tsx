import { Paperclip } from "lucide-react";
import { type ClipboardEvent, type DragEvent, type ReactNode, useRef, useState } from "react";
import { useLive } from "../../api";
import { droppedPaths, readClipboardImage } from "../../api/bridge";
import { settingsOf } from "../../api/live";
import { IconButton } from "../../kit/Button";
import { Callout } from "../../kit/Callout";
import { Spinner } from "../../kit/indicators";
import { attempt } from "../../kit/toasts";
import { refusalOf } from "../../model/agents";
import { Attachments, BY_PATH, upload } from "./Attachments";
import { CatalogNote } from "./CatalogNote";
import type { Place } from "./catalog";
import { complete, isCommandName } from "./completions";
import { addToDraft, attachWhenUploaded, detach, recall, setText, useDraft } from "./drafts";
import { Editor } from "./Editor";
import "./composer.css";

interface PromptBoxProps {
  /** `sendDraft` with the same id sends what is in the box. */
  draftId: string;
  /** Whose files and commands the pickers offer. */
  place: Place;
  label: string;
  placeholder: string;
  onSubmit: (later: boolean) => void;
  /** The rest of the bottom row. */
  children: ReactNode;
}

/** Where a prompt is written: in a chat, and for a new task. */
export function PromptBox(props: PromptBoxProps) {
  const { draftId, place, label, placeholder, onSubmit, children } = props;
  const { text, attachments } = useDraft(draftId);
  const vim = useLive((live) => settingsOf(live)?.config.settings.vimMode ?? false);
  const [vimMode, setVimMode] = useState("");
  const [uploading, setUploading] = useState(0);
  const refusal = refusalOf(place.agent, attachments);
  const picker = useRef<HTMLInputElement>(null);

  const attach = (
    files: FileList | File[] | null | undefined,
    event?: ClipboardEvent | DragEvent,
  ) => {
    if (!files?.length) return;
    event?.preventDefault();
    for (const file of files) {
      setUploading((count) => count + 1);
      attempt(
        attachWhenUploaded(draftId, upload(file)).finally(() => setUploading((count) => count - 1)),
      );
    }
  };
  // Spreadsheets put a picture of the cells beside their text; the text is what is meant.
  const paste = (event: ClipboardEvent) => {
    const { types, files } = event.clipboardData;
    if (!(types.includes("text/plain") && types.includes("text/html"))) attach(files, event);
    if (!files.length && !types.includes("text/plain")) attempt(readClipboardImage().then(attach));
  };
  const drop = async (event: DragEvent) => {
    attach(event.dataTransfer.files, event);
    const paths = droppedPaths(event.dataTransfer);
    if (!paths.length) return;
    event.preventDefault();
    addToDraft(draftId, { text: paths.join("\n") });
  };

  return (
    <section
      className="composer"
      aria-label="Composer"
      onPasteCapture={paste}
      onDragOver={(event) =>
        event.dataTransfer.types.includes("text/uri-list") && event.preventDefault()
      }
      onDrop={(event) => attempt(drop(event))}
    >
      <Attachments files={attachments} onRemove={(file) => detach(draftId, [file])} />
      {refusal && <Callout warning problem={{ message: refusal, hint: BY_PATH }} />}
      <Editor
        label={label}
        placeholder={placeholder}
        value={text}
        vim={vim}
        complete={(context) => complete(place, context)}
        onChange={(changed) => setText(draftId, changed)}
        onSubmit={onSubmit}
        onRecall={(step) => recall(draftId, step)}
        onVimMode={setVimMode}
      />
      {isCommandName(text) && <CatalogNote place={place} what="commands" />}
      <div className="row wrap">
        {place.agent?.kind !== "terminal" && (
          <IconButton
            icon={Paperclip}
            label="Attach files"
            onClick={() => picker.current?.click()}
          />
        )}
        <input
          ref={picker}
          type="file"
          multiple
          hidden
          onChange={({ target }) => {
            attach(target.files);
            target.value = "";
          }}
        />
        {uploading > 0 && <Spinner />}
        {vim && <span className="heading">{vimMode}</span>}
        {children}
      </div>
    </section>
  );
}
