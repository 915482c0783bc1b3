import { Check, Circle, CircleDot, Square } from "lucide-react";
import { call } from "../../api";
import type { SessionInfo, Todo } from "../../api/types";
import { IconButton } from "../../kit/Button";
import { Fold } from "../../kit/Fold";
import { Spinner } from "../../kit/indicators";
import { attempt } from "../../kit/toasts";

const MARKS = {
  completed: <Check className="green" role="img" aria-label="Done" />,
  in_progress: <CircleDot className="accent" role="img" aria-label="Under way" />,
  pending: <Circle className="muted" role="img" aria-label="To do" />,
};

export function Todos({ todos }: { todos: Todo[] }) {
  return (
    <ul className="todos" aria-label="Todos">
      {todos.map(({ id, text, status }) => (
        <li key={id} className={status === "completed" ? "row muted" : "row"}>
          {MARKS[status]}
          {text}
        </li>
      ))}
    </ul>
  );
}

/** What is still going on in a chat, kept in view above its composer. */
export function Progress({ session: { id, chat } }: { session: SessionInfo }) {
  const left = chat.todos.filter(({ status }) => status !== "completed");
  const current = left.find(({ status }) => status === "in_progress") ?? left[0];
  if (!current && chat.tasks.length === 0) return null;
  const summary = (
    <span className="truncate">
      {chat.todos.length - left.length} of {chat.todos.length} done ·{" "}
      <span className="active">{current?.text}</span>
    </span>
  );
  return (
    <section className="progress" aria-label="Progress">
      {current && (
        <Fold id={`todos:${id}`} summary={summary}>
          <Todos todos={chat.todos} />
        </Fold>
      )}
      {chat.tasks.map((task) => (
        <p key={task.id} className="row muted">
          <Spinner />
          <span className="truncate">In the background: {task.description}</span>
          <IconButton
            className="push"
            icon={Square}
            label={`Stop ${task.description}`}
            onClick={() => attempt(call("chat.stop_task", { id, task_id: task.id }))}
          />
        </p>
      ))}
    </section>
  );
}
