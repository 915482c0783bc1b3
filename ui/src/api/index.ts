export { openSocket, useConnection } from "./connection";
