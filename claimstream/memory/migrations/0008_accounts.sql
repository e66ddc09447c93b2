-- Signs tokens. Every gateway reads it here.
alter table installation add secret text not null
    default replace(gen_random_uuid()::text || gen_random_uuid()::text, '-', '');

create table users (
    id text primary key,
    email text not null unique,
    name text not null,
    password_hash text,
    google_id text unique,
    role text not null check (role in ('reader', 'editor', 'admin')),
    tier text not null,
    -- A token is good only for the epoch in which it was given.
    epoch integer not null default 0,
    created_at timestamptz not null default now()
);

create table api_keys (
    id text primary key,
    user_id text not null references users on delete cascade,
    name text not null,
    hash text not null unique,
    created_at timestamptz not null default now()
);
create index on api_keys (user_id);

-- The calls that count against a limit, for as long as they do.
create table calls (
    caller text not null,
    at timestamptz not null,
    until timestamptz not null
);
create index on calls (caller, at);
create index on calls (until);

create index on checks (owner) where private;
create index on claims (owner) where private;

-- Events may now be deleted, so the log's ends are kept apart from it.
create table event_log (
    pruned bigint not null,
    last bigint not null
);
insert into event_log select coalesce(min(cursor), 1) - 1, coalesce(max(cursor), 0) from events;
