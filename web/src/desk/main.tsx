// The desk's frame, and the page that the address names.

import { type ComponentChildren, render } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Labels, StoredAt } from "../shared/parts";
import type { Schemas } from "../shared/types";
import { PLAIN_LABELS } from "../shared/wording";
import { call, connect } from "./api";
import { DraftsPage } from "./drafts/DraftsPage";
import { onVerdicts, type Place, placeOf, useLoad, useNews } from "./hooks";
import { AccountPage } from "./pages/Account";
import { ActivityPage } from "./pages/Activity";
import { AlertsPage } from "./pages/Alerts";
import { CheckPage } from "./pages/Check";
import { ClaimPage } from "./pages/Claim";
import { DocumentPage, storedAt } from "./pages/Document";
import { DocumentsPage } from "./pages/Documents";
import { DraftPage } from "./pages/Draft";
import { FeedsPage } from "./pages/Feeds";
import { HistoryPage } from "./pages/History";
import { BroadcastPage, BroadcastsPage } from "./pages/Live";
import { QueuePage } from "./pages/Queue";
import { ResultPage } from "./pages/Result";
import { SearchPage } from "./pages/Search";
import { returnFromGoogle, SignInPage } from "./pages/SignIn";
import { SourcesPage } from "./pages/Sources";
import { StoriesPage } from "./pages/Stories";
import { StoryPage } from "./pages/Story";
import { WelcomePage } from "./pages/Welcome";
import { NotYet, Page } from "./parts";
import { isAtLeast, type Role, type Session, SessionContext } from "./session";

interface Entry {
  role: Role;
  /** In the menu, if it is there. */
  name?: string;
  startsGroup?: boolean;
  /** The entry of the menu that it belongs under. */
  under?: string;
  page: (id: string | undefined, place: Place) => ComponentChildren;
}

const PAGES = new Map<string, Entry>(
  Object.entries({
    stories: {
      role: "editor",
      name: "Stories",
      page: (id, { query }) => (id ? <StoryPage id={id} /> : <StoriesPage query={query} />),
    },
    queue: { role: "editor", name: "Queue", page: (_, { query }) => <QueuePage query={query} /> },
    live: {
      role: "editor",
      name: "Live",
      page: (id, { query }) => (id ? <BroadcastPage {...{ id, query }} /> : <BroadcastsPage query={query} />),
    },
    alerts: { role: "editor", name: "Alerts", page: () => <AlertsPage /> },
    check: { role: "anonymous", name: "Check", startsGroup: true, page: () => <CheckPage /> },
    drafts: { role: "anonymous", name: "Check a draft", page: (id) => <DraftsPage id={id} /> },
    history: { role: "reader", name: "History", page: (_, { query }) => <HistoryPage query={query} /> },
    search: {
      role: "anonymous",
      name: "Search",
      page: (words, { query }) => <SearchPage words={query.get("q") ?? words ?? ""} />,
    },
    documents: {
      role: "editor",
      name: "Documents",
      startsGroup: true,
      page: (id, { query }) => (id ? <DocumentPage {...{ id, query }} /> : <DocumentsPage query={query} />),
    },
    feeds: { role: "editor", name: "Feeds", page: (_, { query }) => <FeedsPage query={query} /> },
    sources: { role: "editor", name: "Sources", page: () => <SourcesPage /> },
    activity: {
      role: "editor",
      name: "Activity",
      startsGroup: true,
      page: (_, { query }) => <ActivityPage query={query} />,
    },
    account: { role: "anonymous", name: "Account", page: () => <AccountPage /> },
    welcome: { role: "editor", page: () => <WelcomePage /> },
    watchlists: { role: "editor", under: "alerts", page: () => <AlertsPage /> },
    checks: { role: "anonymous", under: "history", page: (id = "") => <ResultPage id={id} /> },
    claims: {
      role: "reader",
      under: "queue",
      page: (id = "", { parts }) => (parts[2] === "draft" ? <DraftPage id={id} /> : <ClaimPage id={id} />),
    },
  } satisfies Record<string, Entry>),
);

function homeOf({ me, overview }: Session): string {
  if (!isAtLeast(me.role, "editor")) return "check";
  if (overview.feeds > 0) return "stories";
  return overview.documents + overview.fact_checks + overview.indexing > 0 ? "check" : "welcome";
}

/** The address, kept up with. A page that is returned to is shown from where it was left. */
function useHash(main: { current: HTMLElement | null }): string {
  const [hash, setHash] = useState(location.hash);
  const scrolled = useRef(new Map<string, number>());
  useEffect(() => {
    const follow = ({ oldURL }: HashChangeEvent) => {
      scrolled.current.set(new URL(oldURL).hash, scrollY);
      setHash(location.hash);
    };
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  useLayoutEffect(() => {
    scrollTo(0, history.state === "visited" ? (scrolled.current.get(hash) ?? 0) : 0);
    history.replaceState("visited", "");
  }, [hash]);
  useLayoutEffect(() => main.current?.focus({ preventScroll: true }), [hash.split("?")[0]]);
  return hash;
}

function Desk({ me, reloadMe }: { me: Schemas["Me"]; reloadMe: () => Promise<void> }) {
  const main = useRef<HTMLElement>(null);
  const hash = useHash(main);
  const [isLive, setLive] = useState<boolean>();
  const [isMenuOpen, setMenuOpen] = useState(false);
  const known = useLoad("/v1/overview", {}, { ...onVerdicts, seconds: 10 });
  const session = known.data && { me, overview: known.data, refresh: () => Promise.all([reloadMe(), known.reload()]) };
  useNews("connection", setLive);
  useEffect(() => void (isAtLeast(me.role, "reader") && connect()), []);
  useEffect(() => {
    setMenuOpen(false);
    void reloadMe();
  }, [hash]);

  const place = placeOf(hash);
  // The home page is chosen once for each visit, so that it does not change under someone's hands.
  const home = useRef({ hash, name: "" });
  if (session && (home.current.hash !== hash || !home.current.name)) home.current = { hash, name: homeOf(session) };
  const name = place.parts[0] || home.current.name;
  const entry = PAGES.get(name);
  const content = () => {
    if (!entry) return <Page title="There is no such page" />;
    if (isAtLeast(me.role, entry.role)) return entry.page(place.parts[1], place);
    return me.role === "anonymous" ? <SignInPage /> : <Page title="This page is for editors" />;
  };
  const unread = known.data?.unread_alerts ?? 0;
  return (
    <>
      <header class={isMenuOpen ? "open" : undefined}>
        <Brand />
        <button class="menu" aria-expanded={isMenuOpen} onClick={() => setMenuOpen(!isMenuOpen)}>
          Menu{unread > 0 && <span class="count">{unread}</span>}
        </button>
        <nav aria-label="Pages">
          {[...PAGES]
            .filter(([, page]) => page.name && isAtLeast(me.role, page.role))
            .map(([key, page]) => (
              <a
                key={key}
                href={`#/${key}`}
                class={page.startsGroup ? "first" : undefined}
                aria-current={key === (entry?.under ?? name) ? "page" : undefined}
              >
                {page.name}
                {key === "alerts" && unread > 0 && (
                  <span class="count">
                    {unread}
                    <span class="unseen"> unread</span>
                  </span>
                )}
              </a>
            ))}
        </nav>
        {isLive !== undefined && (
          <p class={`connection ${isLive ? "live" : "offline"}`} role="status">
            {isLive ? "Live" : "Reconnecting…"}
          </p>
        )}
      </header>
      <main ref={main} tabIndex={-1} key={place.parts.join("/")}>
        {session ? (
          <SessionContext.Provider value={session}>
            <StoredAt.Provider value={isAtLeast(me.role, "editor") ? storedAt : null}>{content()}</StoredAt.Provider>
          </SessionContext.Provider>
        ) : (
          <NotYet from={known} />
        )}
      </main>
    </>
  );
}

const Brand = () => (
  <a class="brand" href="#/">
    <img src="desk/icon.svg" alt="" width="24" height="24" />
    claimstream
  </a>
);

function App() {
  const me = useLoad("/auth/me");
  const [isSignedOut, setSignedOut] = useState(false);
  useNews("signed-out", () => setSignedOut(true));
  // The stream ends with its token, and when the role changes. Only asking tells which.
  useNews<boolean>("connection", (isOpen) => void (isOpen || call("get", "/auth/me").then(me.reload, () => null)));
  if (me.data && !isSignedOut) return <Desk me={me.data} reloadMe={me.reload} />;
  return (
    <>
      <header>
        <Brand />
      </header>
      <main>{isSignedOut ? <SignInPage /> : <NotYet from={me} />}</main>
    </>
  );
}

// Signing in or out in one tab does so in them all.
addEventListener("storage", ({ key }) => key === "token" && location.reload());
history.scrollRestoration = "manual";
void returnFromGoogle().then(() =>
  render(
    <Labels.Provider value={PLAIN_LABELS}>
      <App />
    </Labels.Provider>,
    document.body,
  ),
);
