import { renewToken, useConnection } from "./connection";
import { Failure } from "./failure";
import type { Commands } from "./types";

export type Input<Name extends keyof Commands> = Commands[Name]["input"];
export type Output<Name extends keyof Commands> = Commands[Name]["output"];

const LAST_SAVES = ["ui.save", "comment.save"];

async function post(name: string, input: unknown): Promise<Response> {
  const body = JSON.stringify(input);
  try {
    return await fetch(`/api/${name}`, {
      method: "POST",
      headers: {
        Authorization: `Bearer ${useConnection.getState().token}`,
        "Content-Type": "application/json",
      },
      body,
      // Lets a last save outlive the page. Browsers allow that for small bodies only.
      keepalive: LAST_SAVES.includes(name) && body.length < 10_000,
    });
  } catch {
    throw new Failure({
      code: "offline",
      message: "The AutoSteer server cannot be reached.",
      hint: "Try again once it has reconnected.",
    });
  }
}

/** Runs a command on the server. It rejects with a `Failure`. */
export async function call<Name extends keyof Commands>(
  name: Name,
  input: Input<Name>,
): Promise<Output<Name>> {
  let response = await post(name, input);
  if (response.status === 401) {
    await renewToken();
    response = await post(name, input);
  }
  if (response.status === 401) useConnection.setState({ status: "locked" });
  const body = await response.json();
  if (!response.ok) throw new Failure(body.error);
  return body;
}
