-- The newest mark whose passages have been matched against the standing claims.
alter table corpus add revisited bigint not null default 0;
update corpus set revisited = coalesce((select min(evidence_mark) from claims), mark);

alter table claims
    -- What the newest search could see. Null for a claim that is not standing.
    add searched_mark bigint,
    -- The relevance that a new passage needs for the claim to be checked again.
    add bar real not null default -6;
update claims set searched_mark = evidence_mark;

-- The documents that a claim's newest run read, so that a correction finds the claim.
create table citations (
    claim_id text not null references claims on delete cascade,
    document_id text not null,
    primary key (claim_id, document_id)
);
create index on citations (document_id);
insert into citations
select distinct claim_id, prefix || (item ->> 'document_id')
from claims
join verdicts on claim_id = id and verdicts.revision = claims.revision,
     jsonb_array_elements(verdict -> 'evidence') item,
     unnest(array['', 'fact-check:']) prefix;

-- A row stays until the claim has been scored on evidence at least as new as its mark.
create table revisits (
    claim_id text primary key references claims on delete cascade,
    mark bigint not null,
    lane text not null
);

alter table documents
    drop constraint documents_state_check,
    add check (state in ('pending', 'indexed', 'failed', 'withdrawn'));
create index on documents (source);
create index on documents using hash (url) where shelf = 'fact_checks';

create table sources (
    source text primary key,
    tier text not null default 'unknown'
        check (tier in ('fact-checker', 'primary', 'news', 'unknown')),
    watch_only boolean not null default false
);

alter table verdicts add created_at timestamptz not null default now();
update verdicts set created_at = (verdict ->> 'checked_at')::timestamptz;
create index on verdicts (created_at);
