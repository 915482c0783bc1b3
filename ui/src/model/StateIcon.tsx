import {
  Circle,
  CircleAlert,
  CircleCheck,
  CircleDashed,
  CircleQuestionMark,
  CircleSlash,
  CircleX,
  LoaderCircle,
  type LucideIcon,
  SquareTerminal,
  TriangleAlert,
} from "lucide-react";
import type { SessionInfo } from "../api/types";
import { isAgent, type Status, statusOf } from "./sessions";

const LOOKS: Record<Status, [icon: LucideIcon, className: string, label: string]> = {
  permission: [CircleAlert, "amber", "Needs approval"],
  question: [CircleQuestionMark, "amber", "Has a question"],
  error: [CircleX, "red", "Failed"],
  cutOff: [TriangleAlert, "amber", "Cut off"],
  busy: [LoaderCircle, "spinner", "Working"],
  done: [CircleCheck, "green", "Done, not seen"],
  unknown: [CircleDashed, "muted", "State unknown"],
  idle: [Circle, "muted", "Idle"],
  exited: [CircleSlash, "muted", "Exited"],
};

export const statusLabel = (status: Status) => LOOKS[status][2];

export function StatusIcon({ status }: { status: Status }) {
  const [Icon, className, label] = LOOKS[status];
  return <Icon className={className} role="img" aria-label={label} />;
}

export function StateIcon({ session }: { session: SessionInfo | undefined }) {
  if (session && !isAgent(session)) return <SquareTerminal className="muted" />;
  return <StatusIcon status={session ? statusOf(session) : "idle"} />;
}
