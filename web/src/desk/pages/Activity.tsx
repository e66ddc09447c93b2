// Charts of volume, verdicts and backlog.

import type { Schemas } from "../../shared/types";
import { onVerdicts, useLoad } from "../hooks";
import { Loaded, Page, Section, Tabs } from "../parts";
import { VERDICTS, workShed, workWaiting } from "../wording";
import { Exports } from "./History";

interface Series {
  tint: string;
  name: string;
  values: (number | null)[];
}

const sum = (values: Series["values"]) => values.reduce<number>((total, value) => total + (value ?? 0), 0);

export function ActivityPage({ query }: { query: URLSearchParams }) {
  const by = query.get("by") === "day" ? "day" : "hour";
  const pace = { ...onVerdicts, rest: 5 };
  const activity = useLoad("/v1/activity", { query: { by, count: by === "day" ? 30 : 24 } }, pace);
  const backlog = useLoad("/v1/queue", { query: { limit: 1 } }, pace).data?.backlog;
  const format: Intl.DateTimeFormatOptions =
    by === "day"
      ? { month: "short", day: "numeric", timeZone: "UTC" }
      : { weekday: "short", hour: "2-digit", minute: "2-digit" };
  return (
    <Page title="Activity" lead={backlog && `${workWaiting(backlog)} ${workShed(backlog) ?? ""}`}>
      <Tabs label="Span" name="by" options={{ hour: "24 hours", day: "30 days" }} value={by} />
      <p class="faint">
        {by === "day" ? "Days run from midnight to midnight, UTC." : "Hours are in your own time zone."} The claims are
        those in the export, without any whose article has since been changed or withdrawn.
      </p>
      <Loaded from={activity}>
        {(periods) => {
          const times = periods.map(({ start }) => new Date(start).toLocaleString([], format));
          const series = (tint: string, name: string, pick: (period: Schemas["Period"]) => number | null) => ({
            tint,
            name,
            values: periods.map(pick),
          });
          return (
            <>
              <Chart
                title="New claims, by their verdict now"
                times={times}
                series={VERDICTS.map((label) => series(label, label, ({ verdicts }) => verdicts[label] ?? 0))}
              />
              <div class="tiles">
                <Chart
                  title="Articles read"
                  times={times}
                  series={[series("person", "articles", ({ articles }) => articles)]}
                />
                <Chart
                  title="Backlog, at its longest"
                  times={times}
                  series={[series("person", "waiting", ({ backlog }) => backlog)]}
                />
              </div>
            </>
          );
        }}
      </Loaded>
      <Exports />
    </Page>
  );
}

function Chart({ title, times, series }: { title: string; times: string[]; series: Series[] }) {
  const most = Math.max(...times.map((_, place) => sum(series.map(({ values }) => values[place] ?? 0))));
  const figure = ({ values }: Series, place: number) => values[place]?.toLocaleString() ?? "not measured";
  return (
    <Section title={title}>
      <div class="card">
        <div class="spread">
          <p class="ruling">
            {series.length > 1 &&
              series.map(({ tint, name, values }) => (
                <span class={`chip ${tint}`}>
                  {sum(values).toLocaleString()} {name}
                </span>
              ))}
          </p>
          <p class="faint">Peak {most.toLocaleString()}</p>
        </div>
        <div class="bars" role="img" aria-label={`${title}. The figures follow as a table.`}>
          {times.map((time, place) => (
            <div title={[time, ...series.map((line) => `${line.name}: ${figure(line, place)}`)].join("\n")}>
              {series.map(
                ({ tint, values }) =>
                  Boolean(values[place]) && (
                    <span class={tint} style={{ height: `${(100 * (values[place] ?? 0)) / most}%` }} />
                  ),
              )}
            </div>
          ))}
        </div>
        <p class="faint spread">
          <span>{times[0]}</span>
          <span>{times.at(-1)}</span>
        </p>
        <details>
          <summary>As a table</summary>
          <table>
            <tr>
              <th scope="col">From</th>
              {series.map(({ name }) => (
                <th scope="col">{name}</th>
              ))}
            </tr>
            {times.map((time, place) => (
              <tr>
                <th scope="row">{time}</th>
                {series.map((line) => (
                  <td>{figure(line, place)}</td>
                ))}
              </tr>
            ))}
          </table>
        </details>
      </div>
    </Section>
  );
}
