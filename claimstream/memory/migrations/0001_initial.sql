create extension if not exists vector;

create table installation (
    id text primary key,
    embedder text,  -- the model that made every stored vector
    runner text     -- where tasks were last sent: 'in-process', or a Kafka cluster
);
create unique index installation_is_single on installation ((true));
insert into installation (id) values (left(md5(gen_random_uuid()::text), 12));

-- Evidence

create table documents (
    id text primary key,
    title text not null,
    text text not null,
    url text,
    source text,
    published_at timestamptz,
    retrieved_at timestamptz not null default now(),
    version integer not null default 1,
    lane text not null,
    state text not null default 'pending' check (state in ('pending', 'indexed', 'failed'))
);
create index on documents (id) where state = 'pending';

-- Indexers lock this one row, so marks are committed in order.
create table corpus (
    mark bigint not null,
    passages bigint not null,
    terms bigint not null
);
insert into corpus values (0, 0, 0);

-- A passage never changes: a new version of its document gets new passages.
-- The HNSW indexes are made once the embedder, and so the vectors' length, is known.
create table passages (
    id bigint generated always as identity primary key,
    document_id text not null references documents on delete cascade,
    start integer not null,
    text text not null,
    terms integer not null,
    embedding halfvec not null,
    mark bigint not null
);
create index on passages (document_id);
create index on passages (mark);

create table postings (
    term text collate "C" not null,
    passage_id bigint not null references passages on delete cascade,
    frequency integer not null,
    terms integer not null,  -- the passage's length again, so BM25 reads this index alone
    primary key (term, passage_id) include (frequency, terms)
);
create index on postings (passage_id);

-- Checks and their results

create table checks (
    id text primary key,
    owner text not null,
    private boolean not null,
    origin text not null check (origin in ('person', 'feed', 'topic')),
    lane text not null,
    article jsonb,  -- null for a bare claim
    state text not null default 'queued'
        check (state in ('queued', 'running', 'done', 'failed', 'cancelled')),
    stages text[] not null default '{}',
    report jsonb,
    error text,
    created_at timestamptz not null default clock_timestamp(),
    finished_at timestamptz
);
create index on checks (created_at) where finished_at is null;

create table claims (
    id text primary key,
    text text not null,
    claim_date date,
    owner text not null,
    private boolean not null,
    embedding halfvec,
    revision integer not null default 0,
    -- The newest run: what it could see, what it read, and with which models.
    evidence_mark bigint,
    sightings_mark bigint,
    readings jsonb not null default '[]',
    method text,
    created_at timestamptz not null default clock_timestamp()
);

create table sightings (
    check_id text not null references checks on delete cascade,
    claim_id text not null references claims on delete cascade,
    text text not null,  -- as worded there
    speaker text,
    start integer,       -- null for a bare claim
    "end" integer,
    verdict jsonb,       -- the answer that this check was given
    seen_at timestamptz not null default now(),
    primary key (check_id, claim_id)
);
create index on sightings (claim_id);

create table verdicts (
    claim_id text not null references claims on delete cascade,
    revision integer not null,
    evidence_mark bigint not null,
    verdict jsonb not null,
    primary key (claim_id, revision)
);

-- Delivery

create table events (
    id bigint generated always as identity primary key,
    cursor bigint unique,  -- given by the relay after commit, so that none appears late
    type text not null,
    check_id text not null,
    owner text not null,
    private boolean not null,
    data jsonb not null,
    created_at timestamptz not null default now()
);
create index on events (id) where cursor is null;

create table outbox (
    id bigint generated always as identity primary key,
    topic text not null,
    key text not null,
    payload bytea not null,
    urgent boolean not null default false
);
create index on outbox (urgent desc, id);

create function wake_relay() returns trigger language plpgsql as $$
begin
    perform pg_notify('claimstream', 'outbox');
    return null;
end $$;
create trigger wake_relay after insert on events execute function wake_relay();
create trigger wake_relay after insert on outbox execute function wake_relay();

create table dead_letters (
    id text primary key,
    stage text not null,
    topic text not null,
    check_id text,
    error text not null,
    payload bytea not null,
    failed_at timestamptz not null
);

-- Feeds

create table feeds (
    id text primary key,
    url text not null,
    title text not null,
    poll_seconds double precision not null,
    etag text,
    last_modified text,
    next_poll_at timestamptz not null default now(),
    last_success_at timestamptz,
    failures integer not null default 0,
    error text,
    added_at timestamptz not null default now()
);

create table feed_entries (
    feed_id text not null references feeds on delete cascade,
    fingerprint text not null,
    first_seen_at timestamptz not null default now(),
    primary key (feed_id, fingerprint)
);
