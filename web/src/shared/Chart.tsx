// A statistical series, with the points that a verdict uses marked.

import type { Evidence } from "./types";

type Line = Evidence["series"][number];

const [WIDTH, HEIGHT, MARGIN] = [400, 120, 8];
const COLOURS = ["var(--tint)", "var(--accent)", "var(--faint)"];

export function Chart({ lines }: { lines: Line[] }) {
  const points = lines.flatMap((line) => line.points);
  const [earliest, latest] = ends(points, (point) => point.time);
  const [lowest, highest] = ends(points, (point) => point.value);
  if (!earliest || !latest || !lowest || !highest || earliest === latest) return null;
  const x = (time: number) =>
    MARGIN + ((WIDTH - 2 * MARGIN) * (time - earliest.time)) / (latest.time - earliest.time || 1);
  const y = (value: number) =>
    HEIGHT - MARGIN - ((HEIGHT - 2 * MARGIN) * (value - lowest.value)) / (highest.value - lowest.value || 1);
  const range = `${earliest.period} to ${latest.period}, between ${lowest.shown} and ${highest.shown}`;
  return (
    <div class="plot">
      <svg viewBox={`0 0 ${WIDTH} ${HEIGHT}`} role="img" aria-label={`A chart of the series, ${range}`}>
        {lines.map((line, place) => (
          <g fill={COLOURS[place]}>
            <polyline
              points={line.points.map(({ time, value }) => `${x(time)},${y(value)}`).join(" ")}
              fill="none"
              stroke={COLOURS[place]}
              stroke-width="1.5"
            />
            {line.points
              .filter(({ marked }) => marked)
              .map(({ time, value, period, shown }) => (
                <circle cx={x(time)} cy={y(value)} r="3.5">
                  <title>{`${period}: ${shown}`}</title>
                </circle>
              ))}
          </g>
        ))}
      </svg>
      <p class="faint">
        {lines.length > 1 &&
          lines.map(({ name }, place) => (
            <>
              <svg class="key" viewBox="0 0 2 2" aria-hidden="true">
                <circle cx="1" cy="1" r="1" fill={COLOURS[place]} />
              </svg>{" "}
              {name} ·{" "}
            </>
          ))}
        {range}
      </p>
    </div>
  );
}

function ends<T>(items: T[], size: (item: T) => number): [T | undefined, T | undefined] {
  const sorted = [...items].sort((one, other) => size(one) - size(other));
  return [sorted[0], sorted.at(-1)];
}
