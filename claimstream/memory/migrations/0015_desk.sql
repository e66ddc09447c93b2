-- Words are matched without their accents. A short acronym is also kept under a form of its own,
-- since to the English stemmer WHO is too common to count, and US is "us".
create function words_of(text) returns tsvector language sql immutable parallel safe as $$
    select to_tsvector('english', plain)
        || to_tsvector('english', regexp_replace(plain, '\m([A-Z]{2,3})\M', 'acronym\1q', 'g'))
    from regexp_replace(regexp_replace(normalize($1, nfd), '[\u0300-\u036f]', '', 'g'),
                        '\m([A-Z])\.([A-Z])\.(?:([A-Z])\.)?', '\1\2\3', 'g') plain $$;
create function query_of(text) returns tsquery language sql immutable parallel safe as $$
    select websearch_to_tsquery(
        'english', regexp_replace(plain, '\m(?!(?:OR|AND)\M)([A-Z]{2,3})\M', 'acronym\1q', 'g'))
    from regexp_replace(regexp_replace(normalize($1, nfd), '[\u0300-\u036f]', '', 'g'),
                        '\m([A-Z])\.([A-Z])\.(?:([A-Z])\.)?', '\1\2\3', 'g') plain $$;
create index on claims using gin (words_of(text || ' ' || coalesce(reading, '')));

-- So that counting verdicts need not unpack each one.
alter table verdicts add label text generated always as (verdict ->> 'verdict') stored;

-- The same for every check of one article. Null for a claim that was asked on its own.
alter table sightings add place text;
update sightings set place = coalesce(article ->> 'url', md5(article ->> 'text'))
from checks where id = check_id and article is not null;
create index on sightings (check_id) where story_finding ->> 'verdict' in ('refuted', 'mixed');

create index on checks (owner, created_at) where origin = 'person';

-- Who has taken a claim's row of the queue, and when the row was dismissed.
create table triage (
    claim_id text primary key references claims on delete cascade,
    taker text,
    taker_name text,
    dismissed_at timestamptz
);

-- The queue, worked out from the tables above: one row for each cluster.
create table queue_rows (
    cluster text primary key,
    claim_id text not null,
    label text,
    is_alarm boolean not null,
    is_confirmed boolean not null,
    is_flagged boolean,  -- null without a review
    is_dismissed boolean not null,
    disputes integer not null,
    wordings integer not null,
    sightings integer not null,
    sources text[] not null,
    worth real,  -- null for a claim that was only asked on its own
    taker text,
    taker_name text,
    last_seen_at timestamptz not null
);

-- Changes that the queue has yet to take in. Writers only add to it, so they wait for no one.
create table queue_changes (
    id bigint generated always as identity primary key,
    claim_id text,
    cluster text
);
insert into queue_changes (cluster) select distinct cluster from claims;

create function note_queue_change() returns trigger language plpgsql as $$
begin
    case tg_table_name
    when 'claims' then
        insert into queue_changes (claim_id, cluster) values (old.id, old.cluster);
    when 'checks' then
        insert into queue_changes (claim_id) select claim_id from sightings where check_id = old.id;
    else
        insert into queue_changes (claim_id) values (coalesce(new.claim_id, old.claim_id));
    end case;
    return null;
end $$;
create trigger note_queue_change after update of cluster, revision or delete on claims
    for each row execute function note_queue_change();
create trigger note_queue_change after update of retired, state on checks for each row
    when (old.retired != new.retired
          or (old.state in ('failed', 'cancelled')) != (new.state in ('failed', 'cancelled')))
    execute function note_queue_change();
create trigger note_queue_change after insert or update of carried_by, worth, seen_at or delete
    on sightings for each row execute function note_queue_change();
create trigger note_queue_change after insert or update or delete on disputes
    for each row execute function note_queue_change();
create trigger note_queue_change after insert or update or delete on triage
    for each row execute function note_queue_change();

-- The newest alert that each editor has seen.
create table alerts_read (
    owner text primary key,
    up_to bigint not null
);

-- Tokens whose holders have signed out, until they would have expired.
create table ended_tokens (
    hash text primary key,
    ended_at timestamptz not null default now()
);
