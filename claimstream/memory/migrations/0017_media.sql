-- The pages or times of a document's text, and whether a machine wrote it out.
alter table documents add locators jsonb not null default '[]', add transcribed_from text;
alter table claims add transcribed_from text;
alter table feeds add transcribe boolean not null default false;

create table broadcasts (
    id text primary key,
    title text not null,
    url text,
    transcribed boolean not null,
    started_at timestamptz not null default now(),
    heard_at timestamptz not null default now(),
    ended boolean not null default false,
    -- The number of the last request of captions, and the sentence that it left open.
    requests integer not null default 0,
    unfinished jsonb
);

create table broadcast_lines (
    broadcast_id text references broadcasts on delete cascade,
    number integer,
    text text not null,
    at_seconds double precision not null,
    speaker text,
    -- Whether it has been looked at for a claim.
    is_read boolean not null default false,
    check_id text references checks on delete set null,
    fact_checks jsonb not null default '[]',
    primary key (broadcast_id, number)
);
create index on broadcast_lines (check_id);
create index on broadcast_lines (broadcast_id, number) where not is_read;
