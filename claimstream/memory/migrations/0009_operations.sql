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
