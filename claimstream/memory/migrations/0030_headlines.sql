alter table feeds
    add kind text not null default 'articles'
        check (kind in ('articles', 'headlines', 'fact_checks')),
    -- The minutes of GDELT's Article List that have been read.
    add read_from timestamptz,
    add read_until timestamptz;

create table headlines (
    id bigint generated always as identity primary key,
    -- A hash of the page's address, which is far shorter to index.
    key bigint not null unique,
    seen_at timestamptz not null default now(),
    published_at timestamptz,
    url text not null,
    title text not null,
    terms text[] not null,
    is_from_gdelt boolean not null
);
create index on headlines using gin (terms);

-- How often, and when last, an article with no other report was looked for among the headlines.
alter table comparisons add looks integer not null default 0, add looked_at timestamptz;
create index on comparisons (created_at);
