alter table feeds
    add body_hash text,
    -- Polls since one was made without validators.
    add conditional_polls integer not null default 0,
    -- 'id' or 'link', once the feed has given the same one to different entries.
    add untrusted text[] not null default '{}',
    add health text not null default 'new'
        check (health in ('new', 'ok', 'failing', 'limited', 'blocked', 'broken', 'gone'));
update feeds set health = case
    when failures > 0 then 'failing' when last_success_at is not null then 'ok' else 'new' end;

alter table feed_entries add entry_id text, add changes integer not null default 0;
create index on feed_entries (feed_id, entry_id);

-- The ids, links and texts by which an article has been known.
create table aliases (
    alias text primary key,
    document_id text not null
);

alter table checks
    -- The stored article that a feed's check is of.
    add document_id text,
    -- A newer version of that article has been checked, or it was withdrawn.
    add retired boolean not null default false,
    -- From a new subscription's backlog, which raises no alerts.
    add quiet boolean not null default false;
update checks set document_id = article ->> 'id' where origin = 'feed';
create index on checks (document_id);

alter table sightings
    add worth real,
    add source text,
    -- A feed's claims wait here, so that the most important can go first.
    add waiting boolean not null default false;
create index on sightings (claim_id) where waiting;
create index on sightings (seen_at);

-- Wordings of one claim share the id of the first that was seen.
alter table claims add cluster text;
update claims set cluster = id;
alter table claims alter cluster set not null;
create index on claims (cluster);

create table reviews (
    claim_id text not null references claims on delete cascade,
    revision integer not null,
    previous text not null,
    -- The quotes that the models had read by then. Only others are news to the editor.
    known text[] not null,
    primary key (claim_id, revision)
);

create table watchlists (
    id text primary key,
    kind text not null check (kind in ('words', 'topic')),
    query text not null,
    embedding halfvec,
    added_at timestamptz not null default now()
);

create table alerts (
    id bigint generated always as identity primary key,
    watchlist_id text not null references watchlists on delete cascade,
    claim_id text not null references claims on delete cascade,
    revision integer not null,
    created_at timestamptz not null default now()
);
create index on alerts (claim_id);

create table webhooks (
    id text primary key,
    url text not null,
    secret text not null,
    failures integer not null default 0,
    error text,
    last_success_at timestamptz,
    next_attempt_at timestamptz not null default now(),
    added_at timestamptz not null default now()
);

-- Each webhook's queue. A row stays until its receiver has taken it.
create table deliveries (
    id bigint generated always as identity primary key,
    webhook_id text not null references webhooks on delete cascade,
    message_id text not null,
    claim_id text not null,
    body bytea not null,
    attempts integer not null default 0,
    next_attempt_at timestamptz not null default now()
);
create index on deliveries (webhook_id, id);
create index on deliveries (webhook_id, claim_id);

create table backlog_samples (
    at timestamptz primary key,
    waiting integer not null
);
create index on documents (retrieved_at);
