import { Check, Circle, CircleDot } from "lucide-react";
import { ToolCall, type ToolProps } from "./ToolCall";

interface Todo {
  content: string;
  status: string;
}

const isTodo = (value: unknown): value is Todo =>
  typeof (value as Todo | null)?.content === "string";

function Mark({ status }: { status: string }) {
  if (status === "completed") return <Check className="green" role="img" aria-label="Done" />;
  if (status === "in_progress")
    return <CircleDot className="accent" role="img" aria-label="Under way" />;
  return <Circle className="muted" role="img" aria-label="To do" />;
}

export function TodoList({ tool }: ToolProps) {
  const { todos } = tool.input;
  if (tool.status === "failed" || !Array.isArray(todos) || !todos.every(isTodo))
    return <ToolCall tool={tool} />;
  return (
    <ul className="todos code-card">
      {todos.map(({ content, status }) => (
        <li key={content} className={status === "completed" ? "row muted" : "row"}>
          <Mark status={status} />
          {content}
        </li>
      ))}
    </ul>
  );
}
