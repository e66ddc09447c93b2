// What is moving, how many have it, and where they disagree.

import type { ComponentChildren } from "preact";
import { Corrected, Dotted } from "../../shared/parts";
import type { Schemas } from "../../shared/types";
import { count } from "../../shared/wording";
import { isAimingAt, link, offsetIn, onVerdicts, useLoad } from "../hooks";
import { List, Loaded, Page, Pager, Tabs } from "../parts";
import { useSession } from "../session";
import { ago } from "../wording";

const PAGE = 25;
const NAMED_SOURCES = 4;
const VIEWS = { moving: "Moving", disputed: "Outlets disagree", latest: "Latest" };

export function StoriesPage({ query }: { query: URLSearchParams }) {
  const { overview } = useSession();
  const view = (Object.keys(VIEWS) as (keyof typeof VIEWS)[]).find((name) => name === query.get("view")) ?? "moving";
  const offset = offsetIn(query);
  const loading = useLoad(
    "/v1/stories",
    { query: { view, limit: PAGE, offset } },
    { ...onVerdicts, seconds: 10, isHeld: () => isAimingAt(".rows a") },
  );
  const whenEmpty = () => {
    if (view === "disputed") return "No two outlets are known to disagree.";
    return overview.feeds > 0 ? (
      "No story yet. The first appear as the feeds’ articles are read."
    ) : (
      <>
        Stories come from feeds. <a href="#/feeds">Add some</a>
      </>
    );
  };
  return (
    <Page
      title="Stories"
      lead={`The reports of each event, from ${count(overview.feeds, "feed")}, read against each other.`}
    >
      <Tabs label="Views" name="view" options={VIEWS} value={view} />
      <Loaded from={loading}>
        {({ stories }) => (
          <>
            <List whenEmpty={whenEmpty()}>
              {stories.map((story) => (
                <StoryRow key={story.story_id} story={story} />
              ))}
            </List>
            <Pager offset={offset} size={PAGE} hasMore={stories.length === PAGE} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

export function StoryRow({ story, title }: { story: Schemas["Story"]; title?: ComponentChildren }) {
  const sources = [...new Set(story.reports.flatMap((report) => report.source ?? []))];
  const open = story.discrepancies.filter((fact) => (!fact.reviewed_as || fact.needs_another_look) && !fact.mended_at);
  const [first] = open;
  const says = first?.correction?.source_says;
  return (
    <li class="story">
      <p class="sources">
        <strong>{story.independent_sources}</strong> {story.independent_sources === 1 ? "source" : "sources"}
      </p>
      <div class="stack">
        <a class="headline" dir="auto" href={link("stories", story.story_id)}>
          {title ?? story.title}
        </a>
        <Dotted
          parts={[
            ...sources.slice(0, NAMED_SOURCES),
            sources.length > NAMED_SOURCES && `${sources.length - NAMED_SOURCES} more`,
            count(story.reports.length, "report"),
            ago(story.updated_at),
          ]}
        />
        {first && (
          <p class={`teaser ${first.verdict}`} dir="auto">
            <span class={`chip ${first.verdict}`}>{count(open.length, "discrepancy", "discrepancies")}</span>{" "}
            {open.some((fact) => fact.needs_another_look) && (
              <>
                <span class="chip mixed">Needs another look</span>{" "}
              </>
            )}
            <cite>{first.source}</cite> <Corrected text={first.claim} correction={first.correction} />
            {says && says.length < 60 && (
              <>
                {" "}
                <cite>elsewhere</cite> <mark>{says}</mark>
              </>
            )}
          </p>
        )}
        {!first && story.discrepancies.length > 0 && (
          <p>
            <span class="chip person">
              {count(story.discrepancies.length, "discrepancy", "discrepancies")}{" "}
              {story.discrepancies.every((fact) => fact.mended_at) ? "corrected" : "reviewed"}
            </span>
          </p>
        )}
      </div>
    </li>
  );
}
