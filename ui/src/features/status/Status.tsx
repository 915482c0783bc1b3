import { X } from "lucide-react";
import type { ReactNode } from "react";
import { call } from "../../api";
import type { Input } from "../../api/commands";
import { useKept } from "../../api/kept";
import type { SessionInfo } from "../../api/types";
import { useQuery } from "../../api/useQuery";
import { Button, CopyButton, IconButton } from "../../kit/Button";
import { Callout } from "../../kit/Callout";
import { SelectField, TextField } from "../../kit/Field";
import { Fold } from "../../kit/Fold";
import { Form } from "../../kit/Form";
import { formatTokens } from "../../kit/format";
import { useSubmit } from "../../kit/hooks";
import { Meter } from "../../kit/Meter";
import { agentName, programCan } from "../../model/agents";
import { Todos } from "../chat/Progress";
import { costText, SpentTable, tokensText } from "../usage/SpentTable";
import "./status.css";

const TURN_LIMITS = [10, 20, 50, 100, 200];

function Section({ title, children }: { title: string; children: ReactNode }) {
  return (
    <section className="stack" aria-label={title}>
      <h2 className="heading">{title}</h2>
      {children}
    </section>
  );
}

function processOf({ pid, kind, conversation_id, asleep }: SessionInfo) {
  if (pid) return String(pid);
  if (asleep) return "Hibernating";
  return kind === "chat" && conversation_id ? "Hibernating until your next message" : "None";
}

function Facts({ session }: { session: SessionInfo }) {
  const { chat } = session;
  const facts: [name: string, value: string | null, copyable?: boolean][] = [
    ["Agent", `${agentName(session)} ${chat.version}`.trim()],
    ["Model", chat.resolved_model || session.model],
    ["Process", processOf(session)],
    ["Started", new Date(session.created_at * 1000).toLocaleString()],
    ["Folder", session.folder ? `${session.path}/${session.folder}` : session.path, true],
    ["Session", session.id, true],
    ["Conversation", session.conversation_id, true],
  ];
  return (
    <dl className="facts">
      {facts.map(
        ([name, value, copyable]) =>
          value && (
            <div key={name} className="row">
              <dt className="muted">{name}</dt>
              <dd className="row">
                <span className={copyable ? "mono truncate" : "truncate"} title={value}>
                  {value}
                </span>
                {copyable && <CopyButton label={`Copy ${name.toLowerCase()}`} text={value} />}
              </dd>
            </div>
          ),
      )}
    </dl>
  );
}

function Spending({ session }: { session: SessionInfo }) {
  const query: Input<"usage.report"> = { session_id: session.id, by: ["message"] };
  const { data, problem } = useQuery("usage.report", query, session.changed_at + session.cost_usd);
  if (!data) return <Callout problem={problem} />;
  if (data.uncounted.length)
    return <p className="muted">AutoSteer cannot count what {data.uncounted[0]} uses.</p>;
  const messages = data.groups[0] ?? [];
  if (messages.length === 0) return <p className="muted">Nothing yet.</p>;
  return (
    <Fold
      id={`spent:${session.id}`}
      summary={
        <span className="active">{`${costText(data.total)} · ${tokensText(data.total)}`}</span>
      }
    >
      <SpentTable
        heading="Response"
        rows={messages}
        nameOf={({ name, last_at }) => `${new Date(last_at * 1000).toLocaleTimeString()} ${name}`}
        brief
      />
    </Fold>
  );
}

function Folders({ session: { id, chat } }: { session: SessionInfo }) {
  const [folder, setFolder] = useKept(`directory:${id}`, "");
  const { problem, submit } = useSubmit();
  const configure = (directories: string[]) => call("session.configure", { id, directories });
  const add = async () => {
    await configure([...chat.directories, folder.trim()]);
    setFolder(undefined);
  };
  const remove = (gone: string) =>
    submit(() => configure(chat.directories.filter((other) => other !== gone)));
  return (
    <>
      {chat.directories.map((path) => (
        <p key={path} className="row">
          <code className="truncate" title={path}>
            {path}
          </code>
          <IconButton
            className="push"
            icon={X}
            label={`Remove ${path}`}
            onClick={() => remove(path)}
          />
        </p>
      ))}
      <Form className="row adding" onSubmit={() => submit(add)}>
        <TextField
          label="Extra directory"
          placeholder="~/code/design-tokens"
          value={folder}
          onChange={({ target }) => setFolder(target.value)}
        />
        <Button large type="submit" disabled={!folder.trim()}>
          Add
        </Button>
      </Form>
      <Callout problem={problem} />
    </>
  );
}

function TurnLimit({ session: { id, chat } }: { session: SessionInfo }) {
  const { problem, submit } = useSubmit();
  return (
    <>
      <SelectField
        label="Most turns for one prompt"
        value={chat.max_turns ?? ""}
        onChange={({ target }) =>
          submit(() => call("session.configure", { id, max_turns: Number(target.value) || null }))
        }
      >
        <option value="">No limit</option>
        {[...new Set([...TURN_LIMITS, chat.max_turns ?? 10])].map((limit) => (
          <option key={limit}>{limit}</option>
        ))}
      </SelectField>
      <Callout problem={problem} />
    </>
  );
}

export function Status({ session }: { session: SessionInfo }) {
  const { context, todos } = session.chat;
  const isChat = session.kind === "chat";
  const hasFolders = isChat && programCan(session, "directories");
  const hasLimit = isChat && programCan(session, "max_turns");
  return (
    <div className="status-panel stack padded">
      <Facts session={session} />
      {isChat && context && (
        <Section title="Context">
          <p className="row">
            <Meter label="Context" share={context.used / context.limit} />
            <span className="muted">
              {formatTokens(context.used)} of {formatTokens(context.limit)} tokens
            </span>
          </p>
        </Section>
      )}
      {session.agent !== "shell" && (
        <Section title="Usage">
          <Spending session={session} />
        </Section>
      )}
      {isChat && todos.length > 0 && (
        <Section title="Todos">
          <Todos todos={todos} />
        </Section>
      )}
      {(hasFolders || hasLimit) && (
        <Section title="Reach">
          {hasFolders && <Folders session={session} />}
          {hasLimit && <TurnLimit session={session} />}
        </Section>
      )}
    </div>
  );
}
