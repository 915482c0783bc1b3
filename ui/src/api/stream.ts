import { openSocket, useConnection } from "./connection";
import type { Message } from "./tables";

const FIRST_RETRY_MS = 250;
const SLOWEST_RETRY_MS = 3000;

/** Follows a stream across lost connections, until the returned function is called. */
export function followStream(
  path: string,
  onMessage: (message: Message) => void,
  onLost?: () => void,
): () => void {
  let socket: WebSocket;
  let retry: number | undefined;
  let delay = FIRST_RETRY_MS;

  function open() {
    if (useConnection.getState().status === "locked") return;
    socket = openSocket(path);
    socket.onmessage = ({ data }) => {
      delay = FIRST_RETRY_MS;
      onMessage(JSON.parse(data));
    };
    socket.onclose = () => {
      onLost?.();
      retry = window.setTimeout(open, delay);
      delay = Math.min(delay * 2, SLOWEST_RETRY_MS);
    };
  }

  open();
  return () => {
    clearTimeout(retry);
    if (!socket) return;
    socket.onmessage = socket.onclose = null;
    socket.close();
  };
}
