import { ArrowUp, ListEnd, Square } from "lucide-react";
import type { KeyboardEvent, ReactNode } from "react";
import { Button } from "../../kit/Button";
import { Callout } from "../../kit/Callout";
import { useSubmit } from "../../kit/hooks";
import { can, refusalOf } from "../../model/agents";
import type { Place } from "../composer/catalog";
import { isBlank, sendDraft, useDraft } from "../composer/drafts";
import { PromptBox } from "../composer/PromptBox";

interface ComposerProps {
  draftId: string;
  place: Place;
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

export function Composer({ draftId, place, onSend, onStop, above, children }: ComposerProps) {
  const draft = useDraft(draftId);
  const typed = !isBlank(draft);
  const { agent } = place;
  const isRefused = !!refusalOf(agent, draft.attachments);
  const onlyQueues = !!onStop && !can(agent, "steering");
  const { pending, problem, submit } = useSubmit();
  const send = (later: boolean) =>
    isRefused ||
    submit(() =>
      sendDraft(draftId, (text, files, edition) =>
        onSend(text, files, onlyQueues || (later && !!onStop), edition),
      ),
    );
  const whileWorking = onlyQueues ? "Queue a message for after this turn" : "Steer the agent";
  const invitation = onStop ? whileWorking : `Ask ${agent?.name ?? "an agent"}`;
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
        place={place}
        label="Message"
        placeholder={`${invitation}. / for commands, @ for files`}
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
          {onStop && typed && !onlyQueues && (
            <Button
              icon={ListEnd}
              title="Send it when this turn is over (Alt+Enter)"
              disabled={pending || isRefused}
              onClick={() => send(true)}
            >
              <span className="when-wide">Queue</span>
            </Button>
          )}
          {(!onStop || typed) && (
            <Button
              tone="primary"
              icon={onlyQueues ? ListEnd : ArrowUp}
              disabled={pending || isRefused || !typed}
              onClick={() => send(false)}
            >
              {onlyQueues ? "Queue" : onStop ? "Steer" : "Send"}
            </Button>
          )}
        </span>
      </PromptBox>
    </div>
  );
}
