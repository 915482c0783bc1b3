import { ArrowUp, ListEnd, Square } from "lucide-react";
import type { KeyboardEvent, ReactNode } from "react";
import { Button } from "../../kit/Button";
import { Callout } from "../../kit/Callout";
import { useSubmit } from "../../kit/hooks";
import { sendDraft, useDraft } from "../composer/drafts";
import { PromptBox } from "../composer/PromptBox";

interface ComposerProps {
  draftId: string;
  worktreeId: string;
  onSend: (
    text: string,
    attachments: string[],
    later: boolean,
    edition: string,
  ) => Promise<unknown>;
  /** Given while the agent works. */
  onStop?: () => void;
  /** What is shown above the box. */
  above?: ReactNode;
  /** Pickers for the bottom row. */
  children: ReactNode;
}

export function Composer({ draftId, worktreeId, onSend, onStop, above, children }: ComposerProps) {
  const typed = useDraft(draftId).text.trim() !== "";
  const { pending, problem, submit } = useSubmit();
  const send = (later: boolean) =>
    submit(() =>
      sendDraft(draftId, (text, files, edition) => onSend(text, files, later && !!onStop, edition)),
    );
  const stopOnEscape = ({ key, target, currentTarget, nativeEvent }: KeyboardEvent) => {
    // Keys in an open picker bubble here too, through its portal.
    if (key === "Escape" && !nativeEvent.isComposing && currentTarget.contains(target as Node))
      onStop?.();
  };

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it only hears keys from the controls inside
    <div className="composer-area stack" onKeyDown={stopOnEscape}>
      {above}
      <Callout problem={problem} />
      <PromptBox
        draftId={draftId}
        worktreeId={worktreeId}
        label="Message"
        placeholder={`${onStop ? "Steer the agent" : "Ask Claude"}. / for commands, @ for files`}
        onSubmit={send}
      >
        {children}
        <span className="row push">
          {onStop && (
            <Button icon={Square} title="Stop the agent (Esc)" onClick={onStop}>
              <span className={typed ? "when-wide" : ""}>
                Stop <kbd aria-hidden>Esc</kbd>
              </span>
            </Button>
          )}
          {onStop && typed && (
            <Button
              icon={ListEnd}
              title="Send it when this turn is over (Alt+Enter)"
              disabled={pending}
              onClick={() => send(true)}
            >
              <span className="when-wide">Queue</span>
            </Button>
          )}
          {(!onStop || typed) && (
            <Button
              tone="primary"
              icon={ArrowUp}
              disabled={pending || !typed}
              onClick={() => send(false)}
            >
              {onStop ? "Steer" : "Send"}
            </Button>
          )}
        </span>
      </PromptBox>
    </div>
  );
}
