alter table documents
    -- Live search stored it, and so may replace it.
    add found boolean not null default false,
    -- The licence or attribution that a search provider asks for.
    add credit text;

alter table claims
    add model text,
    -- The newest live search and LLM votes. They outlast runs, since a revisit repeats neither.
    add research jsonb,
    add hearing jsonb;

alter table checks
    add model text,
    -- What an LLM made of an article, until its report is written.
    add notes jsonb not null default '{}';

-- A claim waits here for its article's others, so that one LLM call judges them all.
alter table sightings add docket jsonb;

-- Queries that have been answered. Only a digest is kept, since a claim may be private.
create table searches (
    id text primary key,
    fresh_until timestamptz not null
);
create index on searches (fresh_until);

-- Search providers and LLMs that have failed, and are left alone for a while.
create table rests (
    service text primary key,
    failures integer not null,
    until timestamptz not null,
    failure jsonb not null
);

-- Recent requests to each rate-limited service, from every process.
create table turns (
    service text not null,
    at timestamptz not null
);
create index on turns (service, at);

create table token_counts (
    day date not null,
    model text not null,
    tokens bigint not null,
    primary key (day, model)
);
