import { create } from "zustand";
import { connect } from "./bridge";

/** `locked`: a browser whose link was used, or whose server has since restarted. */
type ConnectionStatus = "connecting" | "online" | "reconnecting" | "locked" | "stopping";

interface Connection {
  status: ConnectionStatus;
  token: string | null;
  /** The version that a restart of the server would bring. */
  update?: string | null;
  hasUnsent?: boolean;
  /** Why the last attempt to reconnect failed. */
  trouble?: string;
  renewal: Promise<void> | null;
}

export const useConnection = create<Connection>(() => ({
  status: "connecting",
  token: null,
  renewal: null,
}));

/** Asks the bridge for a token. Callers that overlap share one attempt. */
export function renewToken(): Promise<void> {
  const renewal =
    useConnection.getState().renewal ??
    connect()
      .then((access) => useConnection.setState(access.token ? access : { status: "locked" }))
      .finally(() => useConnection.setState({ renewal: null }));
  useConnection.setState({ renewal });
  return renewal;
}

/** Opens a socket with the current token. To reconnect, call it again. */
export function openSocket(path: string): WebSocket {
  const { token } = useConnection.getState();
  return new WebSocket(`ws://${location.host}${path}`, ["autosteer", `token.${token}`]);
}
