import type { Spent } from "../../api/types";
import { formatCost } from "../../kit/format";
import { costText, tokensText } from "./SpentTable";

const twoDigits = (number: number) => String(number).padStart(2, "0");

function lastDays(count: number): string[] {
  return Array.from({ length: count }, (_, index) => {
    const day = new Date();
    day.setDate(day.getDate() - (count - 1 - index));
    return `${day.getFullYear()}-${twoDigits(day.getMonth() + 1)}-${twoDigits(day.getDate())}`;
  });
}

/** Cost by day. The table by day has the same figures, for those who cannot see it. */
export function Chart({ rows, days }: { rows: Spent[]; days: number }) {
  const byDay = new Map(rows.map((row) => [row.id, row]));
  const dates = lastDays(days);
  const most = Math.max(...dates.map((date) => byDay.get(date)?.cost_usd ?? 0));
  return (
    <figure className="chart" role="img" aria-label={`Cost by day, at most ${formatCost(most)}`}>
      <p className="muted small">{formatCost(most)}</p>
      <div className="bars">
        {dates.map((date) => {
          const spent = byDay.get(date);
          return (
            <div
              key={date}
              title={spent ? `${date}: ${costText(spent)} · ${tokensText(spent)}` : date}
            >
              {spent && (
                <div style={{ height: `${(100 * (spent.cost_usd ?? 0)) / (most || 1)}%` }} />
              )}
            </div>
          );
        })}
      </div>
      <p className="row muted small">
        {dates[0]} <span className="push">Today</span>
      </p>
    </figure>
  );
}
