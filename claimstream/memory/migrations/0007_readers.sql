-- A reader's objection to a verdict. It is open until an editor next reviews the claim.
create table disputes (
    claim_id text not null references claims on delete cascade,
    owner text not null,
    revision integer not null,
    note text not null,
    settled boolean not null default false,
    created_at timestamptz not null default now()
);
create unique index on disputes (claim_id, owner, md5(note)) where not settled;
create index on disputes (claim_id);

-- False for a claim that was picked although it leans on its article.
alter table sightings add standalone boolean not null default true;

-- The check's origin again, so that a stream can leave out the feeds.
alter table events add origin text not null default 'person';
update events set origin = checks.origin from checks
where checks.id = check_id and checks.origin != 'person';
