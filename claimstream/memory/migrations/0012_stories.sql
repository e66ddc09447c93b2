create table stories (
    id text primary key,
    updated_at timestamptz not null default now()
);
create index on stories (updated_at);

-- The documents that report each story. `embedding` and `names` are of a report's opening.
create table story_reports (
    id text primary key references documents on delete cascade,
    story_id text not null references stories on delete cascade,
    embedding halfvec not null,
    names text[] not null,
    published_at timestamptz,
    -- The same for reports that are not independent: a publisher, a wire service or an original.
    source_group text not null,
    is_copy boolean not null,
    joined_at timestamptz not null default clock_timestamp()
);
create index on story_reports (story_id);
create index on story_reports (published_at);
create index on story_reports (joined_at);

-- Each checked article, against its story. The opening is kept to find a story that comes later.
create table comparisons (
    id text primary key references checks on delete cascade,
    story_id text references stories on delete set null,
    embedding halfvec,
    names text[] not null,
    published_at timestamptz,
    result jsonb not null,
    -- The check's claims wait for its first comparison.
    holds_claims boolean not null,
    due boolean not null,
    -- How often the story has changed, so that a run can tell if it did so meanwhile.
    changes integer not null default 0,
    -- The models that the last run had to do without.
    missing text[] not null default '{}',
    created_at timestamptz not null default clock_timestamp()
);
create index on comparisons (story_id, created_at);
create index on comparisons (id) where due;
create index on comparisons (id) where missing != '{}';

-- What one version of one report says of the article, so that no pair is read twice.
create table counterparts (
    check_id text not null references comparisons on delete cascade,
    document_id text not null,
    version integer not null,
    method text not null,
    found jsonb not null,
    primary key (check_id, document_id)
);
create index on counterparts (document_id);

alter table claims
    -- For a claim in an article's own words: what was resolved, and the text that models read.
    add context jsonb not null default '[]',
    add reading text,
    -- The article's date, for a claim that is about that occasion alone.
    add occasion timestamptz;

alter table sightings
    add story_finding jsonb,
    -- The other sources whose reports of the story have the same fact.
    add carried_by text[] not null default '{}';
