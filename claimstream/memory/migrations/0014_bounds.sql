-- A long document is indexed in steps. This many of its passages are done.
alter table documents add passages_indexed integer not null default 0;

-- The newest edit of an article that changes too often to be checked each time.
alter table checks add next_article jsonb;
create index on checks (created_at) where next_article is not null;

-- An article's seventh edit used to retire its last check without starting another.
update checks set retired = false
where retired and id in (
    select distinct on (document_id) checks.id
    from checks join documents on documents.id = document_id
    where checks.state = 'done' and documents.state != 'withdrawn'
      and not exists (select from checks other where other.document_id = documents.id
                                                 and not other.retired)
    order by document_id, created_at desc);

-- Which process has each piece of work in hand, or had it last. A row that stays in hand tells of
-- a process that died. None of it is worth a write to the log, or keeping through a crash.
create unlogged table attempts (
    work text not null,
    worker text not null,
    state text not null check (state in ('in hand', 'on trial', 'done', 'cleared')),
    at timestamptz not null default now(),
    primary key (work, worker)
);
create index on attempts (worker) where state != 'done';

create index on sightings (check_id) where verdict is null and not waiting;
create index on claims (created_at, id);

-- Wikimedia's contact for the operator. Empty if they were asked and gave none.
alter table installation add contact text;

-- Its receiver answered 410 Gone.
alter table webhooks add gone boolean not null default false;
