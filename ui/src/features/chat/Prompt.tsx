import { GitFork, History, Pencil, RotateCw, X } from "lucide-react";
import { useContext } from "react";
import { call, useLive } from "../../api";
import type { PromptItem } from "../../api/types";
import { Button, CopyButton, IconButton } from "../../kit/Button";
import { Callout } from "../../kit/Callout";
import { useSubmit } from "../../kit/hooks";
import { scrollsByKey } from "../../kit/scrolling";
import { PathLinks } from "../../model/PathLinks";
import { restoreToPrompt } from "../changes/undo";
import { Attachments } from "../composer/Attachments";
import { addToDraft } from "../composer/drafts";
import { ChatContext, useWhole, wholeOf } from "./context";
import { forkChat } from "./forking";

export function Prompt({ item }: { item: PromptItem }) {
  const { id } = useContext(ChatContext);
  const [{ text, clipped, attachments, status, later }, loadWhole] = useWhole(item);
  const { pending, problem, submit } = useSubmit();
  const withdraw = () => call("chat.withdraw", { id, item_id: item.id });
  const takeBack = async () => {
    const whole = await wholeOf(id, item);
    await withdraw();
    addToDraft(id, whole);
  };
  const sendAgain = async () => {
    const files = attachments.map((file) => file.id);
    await call("chat.send", { id, text: (await wholeOf(id, item)).text, attachments: files });
    await withdraw();
  };
  const restore = async () => {
    const whole = await wholeOf(id, item);
    const worktreeId = useLive.getState().sessions[id]?.worktree_id ?? "";
    if (await restoreToPrompt(worktreeId, item.id)) addToDraft(id, whole);
  };
  return (
    <div className="prompt message stack">
      {text && (
        <p ref={scrollsByKey} className="verbatim">
          <PathLinks text={text} />
        </p>
      )}
      {clipped && (
        <button type="button" className="link-button" onClick={loadWhole}>
          Show all
        </button>
      )}
      <Attachments files={attachments} />
      {status === "sent" && (
        <div className="message-actions row">
          <CopyButton label="Copy message" text={async () => (await wholeOf(id, item)).text} />
          <IconButton icon={History} label="Restore to here" onClick={() => submit(restore)} />
          <IconButton
            icon={GitFork}
            label="Fork from before this message"
            onClick={() => submit(() => forkChat(id, item))}
          />
        </div>
      )}
      {status === "queued" && (
        <div className="queued row push">
          <span className="muted small">{later ? "Queued for after this turn" : "Queued"}</span>
          <Button icon={X} disabled={pending} onClick={() => submit(takeBack)}>
            Take back
          </Button>
        </div>
      )}
      {status === "unsent" && (
        <div className="row push">
          <span className="amber small">Not sent</span>
          <Button icon={Pencil} disabled={pending} onClick={() => submit(takeBack)}>
            Edit
          </Button>
          <Button icon={RotateCw} disabled={pending} onClick={() => submit(sendAgain)}>
            Send again
          </Button>
        </div>
      )}
      <Callout problem={problem} />
    </div>
  );
}
