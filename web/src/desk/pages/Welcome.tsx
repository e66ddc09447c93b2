// A new installation: what it knows, and each way to give it something.

import { count, listed, providerName } from "../../shared/wording";
import { AddFeeds, AddFiles, AddPage, AddText, FactChecksOffer, HeadlinesOffer } from "../adding";
import { call } from "../api";
import { Field, Form, Page, Section } from "../parts";
import { useSession } from "../session";
import { CheckBox } from "./Check";

export function WelcomePage() {
  const { overview, refresh, me } = useSession();
  const stored = overview.documents + overview.fact_checks + overview.indexing;
  const known = [stored > 0 && count(stored, "document"), overview.feeds > 0 && count(overview.feeds, "feed")].filter(
    (part) => part !== false,
  );
  return (
    <Page
      title="Welcome to your desk"
      lead={
        known.length > 0
          ? `It now has ${listed(known)}. Check a claim against that, or add more.`
          : "It knows nothing yet. A verdict needs a quote from something that it has read, so begin by giving it evidence."
      }
    >
      <div class="card">
        <Section
          title="Have a draft and its sources?"
          aside={
            <a class="button" href="#/drafts">
              Check a draft
            </a>
          }
        >
          <p class="faint">
            That needs no set-up and no network. Each sentence and quotation is read against the files that you give, in
            private.
          </p>
        </Section>
      </div>
      <div class="tiles">
        <div class="card">
          <Section title="Know the world’s headlines">
            <HeadlinesOffer />
          </Section>
        </div>
        <div class="card">
          <Section title="Start from earlier fact-checks">
            <FactChecksOffer />
          </Section>
        </div>
        <div class="card">
          <Section title="Follow the news">
            <p class="faint">Each article is kept, and read against the other outlets’ reports of its event.</p>
            <AddFeeds then={refresh} />
            {overview.feeds > 0 && (
              <p>
                <a href="#/stories">See the stories</a>
              </p>
            )}
          </Section>
        </div>
        <div class="card">
          <Section title="Use live search">
            <LiveSearch />
          </Section>
        </div>
        <div class="card">
          <Section title="Add a page, or files">
            <AddPage then={refresh} />
            <AddFiles then={refresh} />
          </Section>
        </div>
        <div class="card">
          <Section title="Paste a text">
            <AddText then={refresh} />
          </Section>
        </div>
      </div>
      <Section title="Then check something">
        <CheckBox />
      </Section>
      {!me.user && me.role === "admin" && (
        <p class="faint">
          To share this desk, <a href="#/account">make the first account</a>. It is an admin’s, and from then on
          everyone signs in.
        </p>
      )}
    </Page>
  );
}

function LiveSearch() {
  const { overview, refresh, may } = useSession();
  const { providers, offered_providers: offered, needs_contact } = overview;
  if (providers.length + offered.length === 0) {
    return (
      <p>
        Live search is turned off on this server. Whoever runs it can start it with{" "}
        <code>CLAIMSTREAM_LIVE_SEARCH=on</code>.
      </p>
    );
  }
  const isOn = offered.every((name) => providers.includes(name));
  const names = listed((isOn ? providers : offered).map(providerName));
  const turn = async (on: boolean, contact?: string) =>
    void (await call("put", "/v1/live-search", { body: { on, contact: contact || null } }).then(refresh));
  const asksForContact = isOn ? needs_contact : offered.some((name) => name.startsWith("wiki"));
  return (
    <>
      <p class="faint">
        When memory cannot settle a claim that you check, live search sends its names and keywords to {names}. A
        reader’s private claim goes only if they ask.
      </p>
      {isOn ? (
        <p class="told" role="status">
          Live search is on.
        </p>
      ) : (
        <p role="status">Live search is off.</p>
      )}
      {asksForContact && (
        <p>Wikimedia asks every program for a contact, and may refuse one without. It is sent to no one else.</p>
      )}
      {!may("admin") && (!isOn || asksForContact) && <p>An admin can do that on this page.</p>}
      {may("admin") && (!isOn || asksForContact) && (
        <Form verb={isOn ? "Save" : "Turn on"} action={(field) => turn(true, field("contact"))}>
          {asksForContact && <Field label="Your email address or web page" name="contact" required={isOn} />}
        </Form>
      )}
      {may("admin") && isOn && offered.length > 0 && (
        <Form verb="Turn off" action={() => turn(false)}>
          {null}
        </Form>
      )}
    </>
  );
}
