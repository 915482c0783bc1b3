export { call } from "./commands";
export { openSocket, useConnection } from "./connection";
export { useLive } from "./live";
