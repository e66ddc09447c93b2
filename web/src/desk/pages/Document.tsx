// One stored document: a text, opened at a quote, or a statistical table with its figures.

import { useEffect, useMemo, useRef } from "preact/hooks";
import { Chart } from "../../shared/Chart";
import type { Evidence, Schemas } from "../../shared/types";
import { placeIn } from "../../shared/wording";
import { go, link, useLoad, withQuery } from "../hooks";
import { Choice, Loaded, NotYet, Page } from "../parts";
import { useSession } from "../session";
import { About, nameOf, Removal } from "./Documents";

type Stored = Schemas["WholeDocument"];

interface Block {
  /** In the text, in UTF-16 units, as JavaScript counts. */
  start: number;
  text: string;
  isHeading: boolean;
  /** The page, or the time and the speaker, if that changes here. */
  place?: string;
  page?: number | null;
}

const BLOCK = /^(#{1,6} +)?(\S(?:[^\n]|\n(?!\s*\n|#{1,6} )(?<!^#{1,6} .*\n))*)/gm;

export function storedAt({ document_id, quote, page, working, series }: Evidence): string {
  const place: Record<string, string> = working
    ? { place: series[0]?.name ?? "" }
    : { quote, ...(page && { page: String(page) }) };
  return `${link("documents", document_id)}?${new URLSearchParams(place)}`;
}

export function DocumentPage({ id, query }: { id: string; query: URLSearchParams }) {
  const { refresh } = useSession();
  const loading = useLoad("/v1/documents/{document_id}", { path: { document_id: id } });
  const stored = loading.data;
  if (!stored) return <NotYet from={loading} />;
  return (
    <Page title={nameOf(stored)} above={<a href="#/documents">Documents</a>}>
      <div class="spread">
        <About document={stored} credit={stored.credit} />
        <Removal document={stored} then={() => refresh().then(() => go("#/documents"))} />
      </div>
      {stored.shelf === "statistics" ? (
        <Figures id={stored.id} query={query} />
      ) : (
        <WholeText stored={stored} quote={query.get("quote") ?? ""} page={Number(query.get("page"))} />
      )}
    </Page>
  );
}

function blocksOf({ text, locators }: Stored): Block[] {
  const points = [...text];
  const parts = [{ start: 0 }, ...locators] as Schemas["Locator"][];
  let offset = 0;
  return parts.flatMap((locator, number) => {
    const part = points.slice(locator.start, parts[number + 1]?.start).join("");
    const place = [placeIn(locator), locator.speaker].filter(Boolean).join(" · ");
    const blocks = [...part.replace(/^\s+/, (space) => "\n".repeat(space.length)).matchAll(BLOCK)].map(
      ({ 1: marks = "", 2: words = "", index }, order) => ({
        start: offset + index + marks.length,
        text: words.trimEnd(),
        isHeading: marks !== "",
        page: locator.page,
        place: order === 0 ? place : undefined,
      }),
    );
    offset += part.length;
    return blocks;
  });
}

function WholeText({ stored, quote, page }: { stored: Stored; quote: string; page: number }) {
  const card = useRef<HTMLDivElement>(null);
  const blocks = useMemo(() => blocksOf(stored), [stored.text]);
  // The same words may stand on an earlier page too.
  const onPage = stored.text.indexOf(quote, blocks.find((block) => block.page === page)?.start);
  const start = onPage >= 0 ? onPage : stored.text.indexOf(quote);
  const isFound = quote !== "" && start >= 0;
  useEffect(() => card.current?.querySelector("mark")?.scrollIntoView({ block: "center" }), [quote, isFound]);
  const marked = ({ start: offset, text }: Block) => {
    const [from, to] = [Math.max(0, start - offset), Math.min(text.length, start + quote.length - offset)];
    return isFound && from < to ? (
      <>
        {text.slice(0, from)}
        <mark class="found">{text.slice(from, to)}</mark>
        {text.slice(to)}
      </>
    ) : (
      text
    );
  };
  return (
    <>
      {quote && !isFound && (
        <p class="card mixed correction">This document no longer has the words that were quoted.</p>
      )}
      <div ref={card} class="card prose whole-text">
        {blocks.map((block) => (
          <>
            {block.place && <p class="faint place">{block.place}</p>}
            {block.isHeading ? <h2 dir="auto">{marked(block)}</h2> : <p dir="auto">{marked(block)}</p>}
          </>
        ))}
      </div>
    </>
  );
}

function Figures({ id, query }: { id: string; query: URLSearchParams }) {
  const path = { table_id: id };
  const names = useLoad("/v1/statistics/{table_id}", { path }).data?.series ?? [];
  const number = Number(
    query.get("series") ??
      Math.max(
        0,
        names.findIndex((name) => name.endsWith(`: ${query.get("place")}`)),
      ),
  );
  const loading = useLoad("/v1/statistics/{table_id}", { path, query: { series: number } });
  return (
    <div class="card figures">
      {names.length > 1 ? (
        <Choice
          label="Series"
          options={names.map((name, place): [string, string] => [String(place), name])}
          value={String(number)}
          onChoose={(series) => go(withQuery({ series }))}
        />
      ) : (
        <h2>{names[0] ?? "Figures"}</h2>
      )}
      <Loaded from={loading}>
        {({ lines }) => (
          <>
            <Chart lines={lines} />
            <table>
              <thead>
                <tr>
                  <th scope="col">Period</th>
                  <th scope="col">Value</th>
                </tr>
              </thead>
              <tbody>
                {[...lines]
                  .reverse()
                  .flatMap(({ points }) => [...points].reverse())
                  .map(({ period, shown }) => (
                    <tr>
                      <th scope="row">{period}</th>
                      <td>{shown}</td>
                    </tr>
                  ))}
              </tbody>
            </table>
          </>
        )}
      </Loaded>
    </div>
  );
}
