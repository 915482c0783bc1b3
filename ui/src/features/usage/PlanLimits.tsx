import { call, useLive } from "../../api";
import { plural } from "../../kit/format";
import { Meter } from "../../kit/Meter";
import { attempt } from "../../kit/toasts";
import { useUsage } from "./live";

const NAMES: Record<string, string> = { five_hour: "5-hour limit", seven_day: "Weekly limit" };
const HALF_A_DAY_S = 43_200;

function when(at: number): string {
  const weekday = at - Date.now() / 1000 > HALF_A_DAY_S ? "short" : undefined;
  return new Date(at * 1000).toLocaleString([], { weekday, hour: "numeric", minute: "2-digit" });
}

function useLimits() {
  return Object.values(useUsage((usage) => usage.limits))
    .filter(({ resets_at }) => !resets_at || resets_at > Date.now() / 1000)
    .sort((a, b) => (b.used ?? 0) - (a.used ?? 0));
}

/** The limit that is nearest to being reached, or all of them. */
export function PlanLimits({ all }: { all?: boolean }) {
  const agents = useLive((live) => live.agents);
  return useLimits()
    .slice(0, all ? undefined : 1)
    .map(({ id, agent, used, resets_at }) => {
      const own = id.replace(`${agent}_`, "");
      const name = NAMES[own] ?? own.replace("seven_day", "Weekly").replaceAll("_", " ");
      return (
        <span key={id} className="row nowrap">
          {agents[agent]?.name}: {name} {used !== null && <Meter label={name} share={used} />}
          {resets_at && <span>· resets {when(resets_at)}</span>}
        </span>
      );
    });
}

/** The way on for sessions that a limit stopped. */
export function Stopped() {
  const programs = useLive(({ sessions }) =>
    Object.values(sessions)
      .filter(({ state, error }) => state === "error" && error?.code === "rate_limit")
      .map(({ program }) => program)
      .join(" "),
  );
  const stopped = programs.split(" ").filter(Boolean);
  const count = stopped.length;
  const planned = useUsage((usage) => usage.resume.resume?.at);
  const knowsReset = useLimits().some(
    ({ agent, reached, resets_at }) => reached && resets_at && stopped.includes(agent),
  );
  if (count === 0) return null;
  const offer = (label: string, time: "now" | "reset" | "never") => (
    <button
      type="button"
      className="link-button"
      onClick={() => attempt(call("usage.resume", { when: time }))}
    >
      {label}
    </button>
  );
  return (
    <span className="row nowrap">
      <span className="amber">
        {plural(count, "session")} {planned ? `will resume at ${when(planned)}` : "hit the limit"}
      </span>
      {offer("Resume now", "now")}
      {planned ? offer("Cancel", "never") : knowsReset && offer("Resume at the reset", "reset")}
    </span>
  );
}
