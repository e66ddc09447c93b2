// Adding a statistical table, by a form or by dropping its file, and saying what was understood of it.

import { useState } from "preact/hooks";
import type { Schemas } from "../shared/types";
import { count } from "../shared/wording";
import { call } from "./api";
import { asForm } from "./FileDrop";
import { Field, Form } from "./parts";

const LISTED_MEASURES = 8;
const TABLE_FILE = /\.(csv|tsv|xlsx|zip)(\.gz)?$/i;
const TITLE = { label: "What it measures, and where", name: "title", placeholder: "UK inflation rate (%)" };
/** What a file may leave unclear, under the name by which the gateway's refusal asks for it. */
const OPTIONS = {
  sheet: { label: "Sheet", name: "sheet" },
  "period-column": { label: "Column of periods", name: "period_column" },
  "place-column": { label: "Column of places", name: "place_column" },
  decimal: { label: "Decimal mark", name: "decimal", maxLength: 1 },
  brackets: {
    label: "Figures in brackets are",
    name: "brackets",
    pattern: "negative|positive",
    placeholder: "negative or positive",
  },
};
const NO_PERIODS = "no row or column of years";
const ASKED = / \(--([a-z-]+)\)/;

type Then = () => Promise<unknown>;

export interface Dropped {
  file: File;
  title: string;
  /** What was read of it, or why it cannot be read yet. */
  said: string;
  missing: string[];
}

const described = ({ name, unit, places, first, last }: Schemas["MeasureRead"]) =>
  [name, unit || "no unit", places.length > 1 ? count(places.length, "place") : places[0], `${first} to ${last}`]
    .filter(Boolean)
    .join(" · ");

async function add(body: FormData, then: Then): Promise<string> {
  const { series, outcome, measures, notes } = await call("post", "/v1/statistics", { body });
  await then();
  const lines = measures
    .slice(0, LISTED_MEASURES)
    .flatMap((measure) => [described(measure), `For example: ${measure.samples.join(" · ")}`]);
  return [`${count(series, "series", "series")} ${outcome}.`, ...lines, ...notes.slice(0, LISTED_MEASURES)].join("\n");
}

/** A file that holds no documents, if it is a table of statistics. */
export async function recognised(file: File): Promise<Dropped | undefined> {
  if (!TABLE_FILE.test(file.name)) return undefined;
  const body = asForm(file);
  body.set("title", file.name);
  try {
    const { title, measures } = await call("post", "/v1/statistics/preview", { body });
    return { file, title, said: measures.slice(0, LISTED_MEASURES).map(described).join("\n"), missing: [] };
  } catch (error) {
    const { message } = error as Error;
    const [asking = "", option] = ASKED.exec(message) ?? [];
    // Any file without periods is asked for their column.
    return option && !message.includes(NO_PERIODS)
      ? { file, title: "", said: message.replace(asking, ""), missing: [option] }
      : undefined;
  }
}

export function DroppedTable({ table, then }: { table: Dropped; then: Then }) {
  const [missing, setMissing] = useState(table.missing);
  const [added, setAdded] = useState<string>();
  if (added)
    return (
      <p class="told" role="status">
        {table.file.name}: {added}
      </p>
    );
  const send = (_: unknown, body: FormData) => {
    body.set("file", table.file);
    return add(body, then).then(setAdded, ({ message }: Error) => {
      const [asking = "", option = ""] = ASKED.exec(message) ?? [];
      setMissing([...missing, option]);
      throw new Error(message.replace(asking, ""));
    });
  };
  return (
    <div class="aside">
      <p>
        <strong>{table.file.name}</strong> is a table of statistics.
      </p>
      <p class="faint note">{table.said}</p>
      <Form verb="Add this table" doing="Reading the table…" layout="stacked" action={send}>
        <Field {...TITLE} defaultValue={table.title} />
        {Object.entries(OPTIONS).map(([option, field]) => missing.includes(option) && <Field {...field} />)}
        {missing.includes("replace") && <Replace />}
      </Form>
    </div>
  );
}

const Replace = () => (
  <label>
    <input type="checkbox" name="replace" /> Replace the table that has this title
  </label>
);

export function AddTable({ then }: { then: Then }) {
  return (
    <Form verb="Add table" doing="Reading the table…" layout="stacked" action={(_, body) => add(body, then)}>
      <Field label="What a table of statistics measures" name="title" placeholder="UK inflation rate (%)" />
      <label class="field">
        Its CSV, TSV or XLSX file
        <input type="file" name="file" />
      </label>
      <Field label="Or that file’s address" name="source" type="url" required={false} />
      <label>
        <input type="checkbox" name="subscribe" /> Follow that address for new releases
      </label>
      <Replace />
      <details>
        <summary>More</summary>
        <Field label="The publisher’s page" name="url" type="url" required={false} />
        {Object.values(OPTIONS).map((field) => (
          <Field {...field} required={false} />
        ))}
        <Field label="Credit to show with its quotes" name="credit" required={false} />
        <label>
          <input type="checkbox" name="supports_only" /> Its definition is unusual, so it may support a claim but never
          refute one
        </label>
      </details>
    </Form>
  );
}
