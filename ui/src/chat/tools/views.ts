import type { ComponentType } from "react";
import { EditCard } from "./EditCard";
import { TodoList } from "./TodoList";
import { ToolCall, type ToolProps } from "./ToolCall";

/** Tools with a view of their own, by name. */
const TOOL_VIEWS = new Map<string, ComponentType<ToolProps>>([
  ["Edit", EditCard],
  ["MultiEdit", EditCard],
  ["Write", EditCard],
  ["TodoWrite", TodoList],
]);

export const viewOfTool = (name: string) => TOOL_VIEWS.get(name) ?? ToolCall;
