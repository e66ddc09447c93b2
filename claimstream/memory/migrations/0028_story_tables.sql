-- The figures and weekdays of an opening, which tell look-alike events apart.
alter table story_reports add figures text[] not null default '{}';
alter table comparisons add figures text[] not null default '{}';

alter table stories
    -- The story that took its reports, under which its id is still found.
    add merged_into text references stories on delete cascade,
    -- An editor has moved a report into it or out of it, so it is merged with no other.
    add is_arranged boolean not null default false;
create index on stories (merged_into) where merged_into is not null;

-- Each change to a fact in a feed's article.
create table edits (
    id bigint generated always as identity primary key,
    document_id text not null references documents on delete cascade,
    edited_at timestamptz not null default now(),
    was text not null,
    -- Empty if the sentence was taken out.
    now text not null,
    was_words text not null,
    now_words text not null,
    is_noted boolean not null,
    -- The flagged claim whose words at fault it changed.
    claim_id text references claims on delete set null
);
create index on edits (document_id);
create index on edits (claim_id);

alter table watchlists drop constraint watchlists_kind_check,
    add check (kind in ('words', 'topic', 'edits'));

-- The outlet that has repeated a claim since an editor found it wrong.
alter table queue_rows add repeated_by text;

-- A story lists only the discrepancies that have this signal. Those that it lists today stay.
update sightings
set story_finding = jsonb_set(story_finding, '{signals}',
    coalesce(story_finding -> 'signals', '{}') || '{"discrepancy": "wording"}')
where story_finding ->> 'verdict' in ('refuted', 'mixed')
  and not coalesce(story_finding -> 'signals' ? 'discrepancy', false);
