import { useState } from "react";
import type { Spent } from "../../api/types";
import { formatCost, formatTokens } from "../../kit/format";
import "./usage.css";

const FIRST_ROWS = 12;

export function costText({ cost_usd, partial }: Spent): string {
  if (cost_usd === null) return "Cost unknown";
  return partial ? `${formatCost(cost_usd)} (partial)` : formatCost(cost_usd);
}

const readBy = (spent: Spent) =>
  spent.input_tokens + spent.cache_read_tokens + spent.cache_write_tokens;

export const tokensText = (spent: Spent) =>
  `${formatTokens(readBy(spent))} in · ${formatTokens(spent.output_tokens)} out`;

interface Props {
  heading: string;
  rows: Spent[];
  nameOf?: (row: Spent) => string;
  /** For a narrow place: cached tokens count as input. */
  brief?: boolean;
}

export function SpentTable({ heading, rows, nameOf, brief }: Props) {
  const [all, setAll] = useState(false);
  const columns: [string, (row: Spent) => number][] = [
    ["Input", brief ? readBy : (row) => row.input_tokens],
    ["Output", (row) => row.output_tokens],
  ];
  if (!brief)
    columns.push(
      ["Cache read", (row) => row.cache_read_tokens],
      ["Cache write", (row) => row.cache_write_tokens],
    );
  return (
    <div>
      <table className={brief ? "spent brief" : "spent"} aria-label={`By ${heading.toLowerCase()}`}>
        <thead>
          <tr className="heading">
            {[heading, ...columns.map(([title]) => title), "Cost"].map((title) => (
              <th key={title}>{title}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.slice(0, all ? undefined : FIRST_ROWS).map((row) => (
            <tr key={row.id}>
              <td className="truncate">{nameOf?.(row) ?? row.name ?? "(no name)"}</td>
              {columns.map(([title, count]) => (
                <td key={title} className="muted" title={count(row).toLocaleString()}>
                  {formatTokens(count(row))}
                </td>
              ))}
              <td title={row.cost_usd === null ? undefined : `$${row.cost_usd.toFixed(4)}`}>
                {row.cost_usd === null ? "unknown" : costText(row)}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {!all && rows.length > FIRST_ROWS && (
        <button type="button" className="link-button" onClick={() => setAll(true)}>
          Show all {rows.length}
        </button>
      )}
    </div>
  );
}
