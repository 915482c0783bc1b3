import { MessageSquare } from "lucide-react";
import { useEffect, useRef } from "react";
import { call } from "../../api";
import { save, useSavedFact } from "../../api/saved";
import type { SessionInfo, Worktree } from "../../api/types";
import { Empty } from "../../kit/Empty";
import { Loading } from "../../kit/indicators";
import { attempt } from "../../kit/toasts";
import type { ListHandle } from "../../kit/VirtualList";
import { ActionButton } from "../../model/action";
import { hasFirstDraft, START_TAB, worktreeName } from "../../model/selection";
import { isWorking } from "../../model/sessions";
import { ChatOptions, type Options, useNewChatOptions } from "../composer/ChatOptions";
import { addSession } from "../sessions/actions";
import { SetupProblems } from "../setup/SetupProblems";
import { newTask } from "../tasks/actions";
import { Composer } from "./Composer";
import { useConversation } from "./conversation";
import { Progress } from "./Progress";
import { Queue } from "./Queue";
import { Transcript } from "./Transcript";
import "./chat.css";

function Blank({ worktree }: { worktree: Worktree }) {
  return (
    <div className="blank-chat fill">
      <Empty
        icon={MessageSquare}
        title={`Chat with Claude in ${worktreeName(worktree)}`}
        actions={worktree.is_main && <ActionButton action={newTask} large />}
      >
        {worktree.is_main
          ? "A chat here works in your main checkout. A task gets a worktree and a branch of its own."
          : "It works in this worktree, and goes on when you close the window."}
      </Empty>
      <SetupProblems />
    </div>
  );
}

/** A worktree's first chat, which becomes a session with its first prompt. */
function FirstChat({ worktree }: { worktree: Worktree }) {
  const { id } = worktree;
  const { options, change, forget } = useNewChatOptions(id);
  const isWriting = useSavedFact(() => hasFirstDraft(id));
  // Or a session that starts meanwhile would take its place as soon as the text is erased.
  useEffect(() => {
    if (isWriting) save(`tab:${id}`, START_TAB);
  }, [id, isWriting]);
  return (
    <>
      <Blank worktree={worktree} />
      <Composer
        draftId={worktree.id}
        worktreeId={worktree.id}
        onSend={(prompt, attachments) =>
          addSession(worktree, { prompt, attachments, ...options }).then(forget)
        }
      >
        <ChatOptions worktreeId={worktree.id} options={options} onChange={change} />
      </Composer>
    </>
  );
}

function SessionChat({ worktree, session }: { worktree: Worktree; session: SessionInfo }) {
  const { id } = session;
  const conversation = useConversation(id);
  const { items = [], queued = [] } = conversation ?? {};
  const list = useRef<ListHandle>(null);
  const send = async (text: string, attachments: string[], later: boolean, draft_key: string) => {
    await call("chat.send", { id, text, attachments, later, draft_key });
    list.current?.showEnd();
  };
  return (
    <>
      {!conversation ? (
        <div className="fill">
          <Loading />
        </div>
      ) : items.length + queued.length ? (
        <Transcript
          session={session}
          list={list}
          items={items}
          prepended={conversation.prepended}
        />
      ) : (
        <Blank worktree={worktree} />
      )}
      {!worktree.missing && (
        <Composer
          draftId={id}
          worktreeId={worktree.id}
          above={
            <>
              <Progress session={session} />
              <Queue session={session} prompts={queued} />
            </>
          }
          onSend={send}
          onStop={isWorking(session) ? () => attempt(call("session.interrupt", { id })) : undefined}
        >
          <ChatOptions
            worktreeId={worktree.id}
            options={{ ...session, effort: session.chat.effort as Options["effort"] }}
            onChange={(changed) => attempt(call("session.configure", { id, ...changed }))}
          />
        </Composer>
      )}
    </>
  );
}

export function Chat({ worktree, session }: { worktree: Worktree; session?: SessionInfo }) {
  return session ? (
    <SessionChat worktree={worktree} session={session} />
  ) : (
    <FirstChat worktree={worktree} />
  );
}
