import { ChartColumn } from "lucide-react";
import { useState } from "react";
import { useKept } from "../../api/kept";
import { useQuery } from "../../api/useQuery";
import { Callout } from "../../kit/Callout";
import { Empty } from "../../kit/Empty";
import { Loading } from "../../kit/indicators";
import { Picker } from "../../kit/Menu";
import { PageFrame } from "../../model/pages";
import { useProjectChoices } from "../../model/selection";
import { Chart } from "./Chart";
import { useUsage } from "./live";
import { PlanLimits } from "./PlanLimits";
import { costText, SpentTable, tokensText } from "./SpentTable";

const PERIODS = { "1": "Today", "7": "7 days", "30": "30 days", "90": "90 days", all: "All time" };
const GROUPS = ["day", "agent", "project", "worktree", "session", "model"] as const;
const CHART_DAYS = 90;

export function UsagePage() {
  const projects = useProjectChoices();
  const [period, setPeriod] = useKept<keyof typeof PERIODS>("usage-period", "30");
  const [project, setProject] = useState("");
  const days = Number(period) || null;
  const { data, problem } = useQuery(
    "usage.report",
    { project_id: project || null, days, by: [...GROUPS] },
    useUsage(({ today }) => today.all?.last_at),
  );
  const tools = (
    <>
      <Picker
        label="Project"
        value={project}
        choices={[{ value: "", label: "All projects" }, ...projects]}
        onChange={setProject}
      />
      <Picker
        label="Period"
        value={period}
        choices={Object.entries(PERIODS).map(([value, label]) => ({
          value: value as typeof period,
          label,
        }))}
        onChange={setPeriod}
      />
    </>
  );
  const [byDay = [], ...others] = data?.groups ?? [];
  return (
    <PageFrame title="Usage" icon={ChartColumn} tools={tools}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, also by key */}
      <section className="usage stack" aria-label="Usage" tabIndex={0} data-autofocus>
        <Callout problem={problem} />
        {!data && !problem && <Loading />}
        <PlanLimits all />
        {data && byDay.length === 0 && (
          <Empty icon={ChartColumn} title="Nothing used in this period">
            Chats and terminals are counted here as they work.
          </Empty>
        )}
        {data && byDay.length > 0 && (
          <>
            <div>
              <p className="total">{costText(data.total)}</p>
              <p className="muted">
                {tokensText(data.total)} · at list prices, which a plan does not charge
                {data.total.partial && " · models without a known price are left out of the cost"}
              </p>
            </div>
            {days !== 1 && <Chart rows={byDay} days={days ?? CHART_DAYS} />}
            {others.map((rows, index) => (
              <SpentTable
                key={GROUPS[index + 1]}
                heading={GROUPS[index + 1] ?? ""}
                rows={[...rows].sort((a, b) => (b.cost_usd ?? 0) - (a.cost_usd ?? 0))}
              />
            ))}
            <SpentTable heading="day" rows={byDay} />
          </>
        )}
        {!!data?.uncounted.length && (
          <p className="muted">
            AutoSteer cannot count what these use: {data.uncounted.join(", ")}.
          </p>
        )}
      </section>
    </PageFrame>
  );
}
