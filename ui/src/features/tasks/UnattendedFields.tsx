/** The choices of a new task that let it run while nobody watches. */

import { Plus, X } from "lucide-react";
import { Failure } from "../../api/failure";
import { useKeptForm } from "../../api/kept";
import { Button, IconButton } from "../../kit/Button";
import { SelectField, TextField } from "../../kit/Field";
import { Fold } from "../../kit/Fold";
import { plural } from "../../kit/format";
import type { Agent } from "../../model/agents";
import { WaitField, waitsIn } from "./WaitField";

const MOST_OTHERS = 7;

export function dollarsIn(text: string): number | null {
  if (!text.trim()) return null;
  const amount = Number(text.replace("$", "").replace(/,(?=\d\d?\s*$)/, "."));
  if (amount > 0 && Number.isFinite(amount)) return amount;
  const hint = "Give dollars, such as 5 or 0.50, or leave it empty.";
  throw new Failure({ message: `"${text}" is no budget.`, hint });
}

export function useUnattended(projectId: string) {
  const usual = {
    fix: "0",
    reviewer: "",
    budget: "",
    wait: "",
    others: [] as { chat: string; model: string }[],
  };
  const form = useKeptForm(`unattended:${projectId}`, usual);
  const { fix, reviewer, budget, wait, others } = form.fields;
  const isStacked = wait.startsWith("on:");
  return {
    ...form,
    isStacked,
    needsTheQueue: !!wait || others.length > 0,
    limits: () => ({ fix: Number(fix), review_with: reviewer || null, budget: dollarsIn(budget) }),
    /** `first` has the fields that name the agent which is chosen under the prompt. */
    forTheQueue(first: { chat?: string; model?: string | null }) {
      const stacked = isStacked && { base: null, bring_changes: false };
      if (!others.length) return { ...waitsIn(wait), ...stacked };
      if (!first.chat)
        throw new Failure({ message: "Attempts are chats.", hint: "Choose a chat." });
      const attempts = [first, ...others].map(
        ({ chat, model }) => `${chat}:${model?.trim() ?? ""}`,
      );
      return { ...waitsIn(wait), ...stacked, attempts, chat: null, model: null, effort: null };
    },
  };
}

interface Props {
  projectId: string;
  form: ReturnType<typeof useUnattended>;
  chats: Agent[];
}

export function UnattendedFields({ projectId, form, chats }: Props) {
  const { fix, reviewer, budget, wait, others } = form.fields;
  const chosen = [
    fix !== "0" && plural(Number(fix), "fix", "fixes"),
    reviewer && "reviewed",
    budget.trim() && `$${budget.replace("$", "").trim()}`,
    wait && "waits for a task",
    others.length > 0 && plural(others.length + 1, "attempt"),
  ].filter(Boolean);
  const change = (at: number, changed: object) =>
    form.change({ others: others.map((each, n) => (n === at ? { ...each, ...changed } : each)) });
  const next = chats[(others.length + 1) % chats.length];
  const summary = ["Checks, budget and attempts", chosen.join(", ")].filter(Boolean).join(": ");
  return (
    <Fold id="task-unattended" summary={<span className="small">{summary}</span>}>
      <div className="stack">
        <div className="row">
          <SelectField label="If its check fails" {...form.bind("fix")}>
            <option value="0">Ask me</option>
            {[1, 2, 3, 5].map((count) => (
              <option key={count} value={count}>
                Check each turn, {plural(count, "fix", "fixes")}
              </option>
            ))}
          </SelectField>
          <TextField label="Budget, in dollars" placeholder="None" {...form.bind("budget")} />
        </div>
        <SelectField label="Once its check passes" {...form.bind("reviewer")}>
          <option value="">Leave the review to me</option>
          {chats
            .filter(({ abilities }) => abilities.includes("reviews"))
            .map(({ id, name }) => (
              <option key={id} value={id}>
                Review with {name}
              </option>
            ))}
        </SelectField>
        <WaitField projectId={projectId} value={wait} onChange={(wait) => form.change({ wait })} />
        {others.map(({ chat, model }, at) => (
          <div key={at} className="row attempt-fields">
            <SelectField
              label={`Attempt ${at + 2}`}
              value={chat}
              onChange={(event) => change(at, { chat: event.target.value })}
            >
              {chats.map(({ id, name }) => (
                <option key={id} value={id}>
                  {name}
                </option>
              ))}
            </SelectField>
            <TextField
              label={`Model of attempt ${at + 2}`}
              placeholder="Its usual one"
              value={model}
              onChange={(event) => change(at, { model: event.target.value })}
            />
            <IconButton
              icon={X}
              label={`Remove attempt ${at + 2}`}
              onClick={() => form.change({ others: others.toSpliced(at, 1) })}
            />
          </div>
        ))}
        {next && others.length < MOST_OTHERS && (
          <div className="row">
            <Button
              icon={Plus}
              onClick={() => form.change({ others: [...others, { chat: next.id, model: "" }] })}
            >
              Try it another way too
            </Button>
          </div>
        )}
      </div>
    </Fold>
  );
}
