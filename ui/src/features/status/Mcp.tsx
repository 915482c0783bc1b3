import { CircleCheck, CircleSlash, CircleX, KeyRound, Plug } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { call } from "../../api";
import { openLink } from "../../api/bridge";
import type { Input } from "../../api/commands";
import type { McpServer, SessionInfo } from "../../api/types";
import { useQuery } from "../../api/useQuery";
import { Button } from "../../kit/Button";
import { Callout } from "../../kit/Callout";
import { Empty } from "../../kit/Empty";
import { Fold } from "../../kit/Fold";
import { plural } from "../../kit/format";
import { useSubmit } from "../../kit/hooks";
import { Loading, Spinner } from "../../kit/indicators";
import { scrollsByKey } from "../../kit/scrolling";
import { agentName } from "../../model/agents";
import "./status.css";

type McpAction = Input<"mcp.act">["action"];

const POLL_MS = 700;
const SIGN_IN_MS = 300_000;
const STATES: Record<string, [icon: ReactNode, words: string, offers: McpAction[]]> = {
  connected: [
    <CircleCheck key="" className="green" />,
    "Connected",
    ["reconnect", "sign_out", "disable"],
  ],
  pending: [<Spinner key="" />, "Connecting", ["disable"]],
  "needs-auth": [<KeyRound key="" className="amber" />, "Needs sign-in", ["sign_in", "disable"]],
  failed: [<CircleX key="" className="red" />, "Failed", ["reconnect", "sign_in", "disable"]],
  disabled: [<CircleSlash key="" className="muted" />, "Disabled", ["enable"]],
};
const LABELS: Record<McpAction, string> = {
  reconnect: "Reconnect",
  enable: "Enable",
  disable: "Disable",
  sign_in: "Sign in",
  sign_out: "Sign out",
};

function Server({ id, server, reload }: { id: string; server: McpServer; reload: () => void }) {
  const { name, status, scope, error, tools, remote, actions } = server;
  const [icon, words, offers] = STATES[status] ?? [null, status, ["reconnect"]];
  const { pending, problem, submit } = useSubmit();
  const [signingIn, setSigningIn] = useState(false);
  const waiting = status === "pending" || (signingIn && status !== "connected");
  // No event comes when a server connects.
  useEffect(() => {
    if (!waiting) return setSigningIn(false);
    const poll = setInterval(reload, POLL_MS);
    const giveUp = setTimeout(() => setSigningIn(false), SIGN_IN_MS);
    return () => [poll, giveUp].forEach(clearTimeout);
  }, [waiting, reload]);
  const act = async (action: McpAction) => {
    const { url } = await call("mcp.act", { id, name, action }).finally(reload);
    if (url) await openLink(url);
    setSigningIn(url !== null);
  };
  return (
    <section className="mcp-server stack" aria-label={name}>
      <p className="row">
        {pending ? <Spinner /> : icon}
        <strong className="truncate">{name}</strong>
        <span className="muted small">{scope}</span>
        <span className="push muted nowrap">{signingIn ? "Sign in in your browser" : words}</span>
      </p>
      {error && <p className="muted small verbatim">{error}</p>}
      {tools.length > 0 && (
        <Fold id={`mcp:${name}`} summary={plural(tools.length, "tool")}>
          <pre ref={scrollsByKey} className="output">
            {tools.join("\n")}
          </pre>
        </Fold>
      )}
      <div className="row wrap">
        {offers
          .filter((action) => actions.includes(action) && (remote || !action.startsWith("sign")))
          .map((action) => (
            <Button key={action} disabled={pending} onClick={() => submit(() => act(action))}>
              {LABELS[action]}
            </Button>
          ))}
      </div>
      <Callout problem={problem} />
    </section>
  );
}

function Servers({ id, name }: { id: string; name: string }) {
  const { data, problem, reload } = useQuery("mcp.list", { id });
  if (data?.length === 0)
    return (
      <Empty icon={Plug} title="No MCP servers">
        Add one with the <code>mcp add</code> command of {name}. A new chat then has it.
      </Empty>
    );
  return (
    <div className="status-panel stack padded">
      {!data && !problem && <Loading />}
      <Callout problem={problem}>
        <Button onClick={reload}>Try again</Button>
      </Callout>
      {data?.map((server) => (
        <Server key={server.name} id={id} server={server} reload={reload} />
      ))}
    </div>
  );
}

export function Mcp({ session }: { session: SessionInfo }) {
  // Only a running agent knows its servers, and looking at a tab must not start one.
  const [asked, setAsked] = useState(false);
  if (session.pid && !asked) setAsked(true);
  if (session.kind !== "chat")
    return (
      <Empty icon={Plug} title="This is a terminal">
        An agent in a terminal shows its own servers, usually with <code>/mcp</code>.
      </Empty>
    );
  if (asked) return <Servers id={session.id} name={agentName(session)} />;
  return (
    <Empty
      icon={Plug}
      title={`${agentName(session)} is not running`}
      actions={
        <Button large onClick={() => setAsked(true)}>
          Connect its servers
        </Button>
      }
    >
      Its MCP servers start with it.
    </Empty>
  );
}
