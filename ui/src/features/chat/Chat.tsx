import { MessageSquare, SquareChevronRight } from "lucide-react";
import { useEffect, useRef } from "react";
import { call } from "../../api";
import { save, useSavedFact } from "../../api/saved";
import type { SessionInfo, Worktree } from "../../api/types";
import { Empty } from "../../kit/Empty";
import { Loading } from "../../kit/indicators";
import { attempt } from "../../kit/toasts";
import type { ListHandle } from "../../kit/VirtualList";
import { ActionButton } from "../../model/action";
import { type Agent, can, useAgentOfChat } from "../../model/agents";
import { type Options, remember, SANDBOXED } from "../../model/offer";
import { hasFirstDraft, START_TAB, worktreeName } from "../../model/selection";
import { isWorking } from "../../model/sessions";
import { renewCatalog } from "../composer/catalog";
import { NewAgentPickers, useNewAgent } from "../composer/NewAgent";
import { OptionPickers } from "../composer/OptionPickers";
import { SandboxNote } from "../composer/SandboxNote";
import { addSession } from "../sessions/actions";
import { SetupProblems } from "../setup/SetupProblems";
import { newTask } from "../tasks/actions";
import { Composer } from "./Composer";
import { useConversation } from "./conversation";
import { Progress } from "./Progress";
import { Queue } from "./Queue";
import { Transcript } from "./Transcript";
import "./chat.css";

function Blank({ worktree, agent }: { worktree: Worktree; agent: Agent | undefined }) {
  const isTerminal = agent?.kind === "terminal";
  const what = !agent ? "Start an agent" : `${isTerminal ? "Run" : "Chat with"} ${agent.name}`;
  return (
    <div className="blank-chat fill">
      <Empty
        icon={isTerminal ? SquareChevronRight : MessageSquare}
        title={`${what} in ${worktreeName(worktree)}`}
        actions={worktree.is_main && <ActionButton action={newTask} large />}
      >
        {worktree.is_main
          ? "An agent here works in your main checkout. A task gets a worktree and a branch of its own."
          : "It works in this worktree, and goes on when you close the window."}
      </Empty>
      <SetupProblems projectId={worktree.project_id} agent={agent} />
    </div>
  );
}

/** A worktree's first chat or terminal, which becomes a session with its first prompt. */
function FirstChat({ worktree }: { worktree: Worktree }) {
  const { id } = worktree;
  const next = useNewAgent(worktree.project_id, worktree.is_main);
  const place = { agent: next.agent, worktreeId: id, isMain: worktree.is_main };
  const isWriting = useSavedFact(() => hasFirstDraft(id));
  // Or a session that starts meanwhile would take its place as soon as the text is erased.
  useEffect(() => {
    if (isWriting) save(`tab:${id}`, START_TAB);
  }, [id, isWriting]);
  const start = async (text: string, attachments: string[], _: boolean, draft_key: string) => {
    const { fields } = await next.wanted();
    const prompt = text.trim() ? text : null;
    await addSession(worktree, { ...fields, prompt, attachments, draft_key });
  };
  return (
    <>
      <Blank worktree={worktree} agent={next.agent} />
      <Composer draftId={id} place={place} onSend={start}>
        <NewAgentPickers state={next} place={place} />
      </Composer>
    </>
  );
}

function SessionChat({ worktree, session }: { worktree: Worktree; session: SessionInfo }) {
  const { id } = session;
  const conversation = useConversation(id);
  const { items = [], queued = [] } = conversation ?? {};
  const list = useRef<ListHandle>(null);
  const agent = useAgentOfChat(session);
  const place = { agent, worktreeId: worktree.id, sessionId: id };
  // Some agents tell only the efforts of the model that is in use.
  const isReady = !!session.pid && session.state === "idle";
  useEffect(() => {
    if (isReady && can(agent, "efforts") && agent.efforts.length === 0) renewCatalog(place);
  }, [isReady, session.model]);
  const configure = async (changed: Options) => {
    await call("session.configure", { id, ...changed });
    await remember(worktree.project_id, agent, changed);
  };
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
        <Blank worktree={worktree} agent={agent} />
      )}
      {!worktree.missing && (
        <Composer
          draftId={id}
          place={place}
          above={
            <>
              {session.mode === SANDBOXED && (
                <SandboxNote projectId={session.project_id} agent={agent} mode={session.mode} />
              )}
              <Progress session={session} />
              <Queue session={session} prompts={queued} />
            </>
          }
          onSend={send}
          onStop={isWorking(session) ? () => attempt(call("session.interrupt", { id })) : undefined}
        >
          <OptionPickers
            place={{ ...place, isMain: worktree.is_main }}
            options={{ mode: session.mode, model: session.model, effort: session.chat.effort }}
            onChange={(changed) => attempt(configure(changed))}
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
