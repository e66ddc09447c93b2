-- What was unavailable for a claim's newest run. It is checked again when one of them returns.
alter table claims add missing text[] not null default '{}';
create index on claims (id) where missing != '{}';

-- What each process is doing with each topic.
create table pulses (
    worker text not null,
    topic text not null,
    busy_since timestamptz,
    done_at timestamptz not null,
    at timestamptz not null default now(),
    primary key (worker, topic)
);

create table lags (
    topic text primary key,
    waiting bigint not null,
    since timestamptz not null  -- when it was last seen empty
);

-- Running totals of all processes, so that one gateway can give everyone's metrics.
create table counters (
    name text not null,
    label text not null,
    value double precision not null,
    primary key (name, label)
);
insert into counters select 'verdicts', verdict ->> 'verdict', count(*) from verdicts group by 2;

create index on checks (finished_at);
create index on claims using hash (lower(text));
create index on events (owner, cursor) where private;

-- So that deleting an account finds the letters of its claims' revisits.
alter table dead_letters add claim_id text;

-- True from the first account on, so that deleting the last one over HTTP opens no door.
alter table installation add guarded boolean not null default false;
