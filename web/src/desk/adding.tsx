// The ways in which evidence is added: a page, a text, files and feeds.

import { useRef, useState } from "preact/hooks";
import { HEADLINES_OFFER } from "../shared/Coverage";
import type { Schemas } from "../shared/types";
import { asSentence, count } from "../shared/wording";
import { type Dropped, DroppedTable, recognised } from "./AddTable";
import { call } from "./api";
import { asForm, FileDrop, identityOf } from "./FileDrop";
import { useAction } from "./hooks";
import { Doing, Field, type Fields, Form, Outcome } from "./parts";
import { useSession } from "./session";
import { asUrl } from "./wording";

interface Props {
  /** Called once something has been added. */
  then: () => Promise<unknown>;
}

function summary({ added, replaced, unchanged, failed, problems, notes }: Schemas["Added"]): string {
  const parts = [
    added > 0 && `Added ${count(added, "document")}.`,
    replaced > 0 && `Replaced ${count(replaced, "document")}.`,
    unchanged > 0 && `${count(unchanged, "document")} ${unchanged === 1 ? "was" : "were"} there already.`,
  ];
  return [
    ...parts,
    failed > 0 && `${count(failed, "row")} could not be read. ${asSentence(problems[0] ?? "")}`,
    ...notes,
  ]
    .filter(Boolean)
    .join(" ");
}

async function addDocuments(
  body: { url?: string; text?: string; title?: string } | FormData,
  then: Props["then"],
): Promise<string> {
  const added = await call("post", "/v1/documents", { body });
  await then();
  return summary(added);
}

export function AddPage({ then }: Props) {
  return (
    <Form
      verb="Add page"
      doing="Fetching and reading the page…"
      action={async (field) => addDocuments({ url: asUrl(field("url").trim()) }, then)}
    >
      <Field label="The address of a page" name="url" inputMode="url" placeholder="example.org/report" />
    </Form>
  );
}

export function AddText({ then }: Props) {
  const add = (field: Fields) =>
    addDocuments(
      { text: field("text"), title: field("title"), url: field("url").trim() ? asUrl(field("url").trim()) : undefined },
      then,
    );
  return (
    <Form verb="Add text" layout="stacked" action={add}>
      <label class="field">
        The text
        <textarea name="text" rows={3} required />
      </label>
      <div class="pair">
        <Field label="Its title" name="title" />
        <Field label="Its address, if it has one" name="url" inputMode="url" required={false} />
      </div>
    </Form>
  );
}

export function AddFiles({ then }: Props) {
  const acting = useAction();
  const [tables, setTables] = useState<Dropped[]>([]);
  const upload = (file: File) =>
    addDocuments(asForm(file), then).then(
      (said) => `${file.name}: ${said}`,
      async (error: Error) => {
        const table = await recognised(file);
        if (!table) throw error;
        setTables((earlier) => [...earlier, table]);
      },
    );
  const uploadAll = (files: File[]) => files.forEach((file) => void acting.run(() => upload(file), identityOf(file)));
  return (
    <div class="stack">
      <FileDrop
        label="Drop files here"
        kinds="PDF, Word, text, saved pages, subtitles, recordings, pictures, tables of statistics, CSV, XLSX or JSON Lines"
        isBusy={acting.isBusy}
        multiple
        onFiles={uploadAll}
      />
      <Outcome of={acting} />
      {tables.map((table) => (
        <DroppedTable {...{ table, then }} />
      ))}
    </div>
  );
}

export function AddFeeds({ then }: Props) {
  const acting = useAction();
  const picker = useRef<HTMLInputElement>(null);
  const [failures, setFailures] = useState<string[]>([]);
  const addOne = async (field: Fields) => {
    const before = await call("get", "/v1/feeds");
    const feed = await call("post", "/v1/feeds", {
      body: {
        url: field("url").trim(),
        transcribe: field("transcribe") ? true : null,
        headlines: Boolean(field("headlines")),
      },
    });
    await then();
    const name = feed.title || feed.url;
    return before.some(({ id }) => id === feed.id)
      ? `You already follow ${name}. It is being read again now.`
      : `Following ${name}.`;
  };
  const addMany = (list: string, subscribe: () => Promise<Schemas["Subscribed"]>) => {
    if (!acting.isBusy) setFailures([]);
    void acting.run(async () => {
      const { added, failed } = await subscribe();
      setFailures((earlier) => [...earlier, ...failed]);
      await then();
      return `Following ${count(added.length, "feed")} from ${list}.`;
    }, list);
  };
  const importList = (input: HTMLInputElement) => {
    const [file] = input.files ?? [];
    input.value = "";
    if (file)
      addMany(file.name, async () => call("post", "/v1/feeds/import", { body: { base64: await base64Of(file) } }));
  };
  return (
    <div class="stack">
      <Form verb="Add feed" doing="Looking for its feed…" action={addOne}>
        <Field label="The address of a feed, or of a site" name="url" inputMode="url" />
        <label class="ticked beside">
          <input type="checkbox" name="transcribe" />
          Transcribe its episodes
        </label>
        <label class="ticked beside">
          <input type="checkbox" name="headlines" />
          Headlines only
        </label>
      </Form>
      <div class="actions">
        <button type="button" onClick={() => addMany("the starter list", () => call("post", "/v1/feeds/starter"))}>
          Add the starter list
        </button>
        <button type="button" onClick={() => picker.current?.click()}>
          Import OPML
        </button>
        <input
          ref={picker}
          type="file"
          accept=".opml,.xml"
          hidden
          onChange={(event) => importList(event.currentTarget)}
        />
        {acting.isBusy && <Doing>Reading each feed…</Doing>}
      </div>
      <Outcome of={acting} />
      {failures.length > 0 && (
        <details>
          <summary class="problem">{count(failures.length, "feed")} could not be read</summary>
          {failures.map((why) => (
            <p class="faint">{asSentence(why)}</p>
          ))}
        </details>
      )}
    </div>
  );
}

export function HeadlinesOffer({ then }: { then?: Props["then"] }) {
  const { overview, refresh, may } = useSession();
  const turnOn = async () => void (await call("post", "/v1/feeds/headlines").then(refresh).then(then));
  return (
    <>
      <p class="faint">With headlines, a checked article finds other outlets’ reports by itself. {HEADLINES_OFFER}</p>
      {overview.follows_headlines ? (
        <p class="told" role="status">
          Headlines are on.
        </p>
      ) : may("editor") ? (
        <Form verb="Turn on headlines" action={turnOn}>
          {null}
        </Form>
      ) : (
        <p>An editor can turn them on.</p>
      )}
    </>
  );
}

export function FactChecksOffer({ then }: { then?: Props["then"] }) {
  const { overview, refresh } = useSession();
  const follow = async () => void (await call("post", "/v1/feeds/fact-checks").then(refresh).then(then));
  return (
    <>
      <p class="faint">
        Data Commons lists about 94,000 published fact-checks, in a file of 200 MB that is fetched daily. Only known
        fact-checkers’ ratings decide a verdict.
      </p>
      {overview.follows_fact_checks ? (
        <p class="told" role="status">
          Earlier fact-checks are followed.
        </p>
      ) : (
        <Form verb="Follow fact-checks" action={follow}>
          {null}
        </Form>
      )}
    </>
  );
}

async function base64Of(file: File): Promise<string> {
  return btoa(Array.from(new Uint8Array(await file.arrayBuffer()), (byte) => String.fromCharCode(byte)).join(""));
}
