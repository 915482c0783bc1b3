/** Why something failed, and what the user can do about it. */
export interface Problem {
  code?: string | null;
  message: string;
  hint?: string | null;
}

export class Failure extends Error implements Problem {
  readonly code: Problem["code"];
  readonly hint: Problem["hint"];

  constructor({ code, message, hint }: Problem) {
    super(message);
    this.code = code;
    this.hint = hint;
  }
}

export function toProblem(error: unknown): Problem {
  if (error instanceof Failure) return error;
  console.error(error);
  return { message: error instanceof Error ? error.message : String(error) };
}

export const failedWith = (error: unknown, code: string): error is Failure =>
  error instanceof Failure && error.code === code;
