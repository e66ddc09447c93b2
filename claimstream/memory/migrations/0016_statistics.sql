-- A statistical table is a document on its own shelf, with a line and a passage for each measure.
alter table documents drop constraint documents_shelf_check,
    add check (shelf in ('evidence', 'fact_checks', 'statistics'));
insert into shelves values ('statistics', 0, 0);
create index on passages (id) where shelf = 'statistics';

create table measures (
    id bigint generated always as identity primary key,
    document_id text not null references documents on delete cascade,
    line text not null,
    label text not null,
    heading text not null,
    unit jsonb not null,
    -- Of the whole table, to tell a new release from the same one.
    digest text not null
);
create index on measures (document_id);

create table series (
    measure_id bigint references measures on delete cascade,
    place text,
    place_name text not null,
    place_kind text not null,
    -- Each is [frequency, number, value].
    cells jsonb not null,
    primary key (measure_id, place)
);

-- For a subscription to a table, how to read it.
alter table feeds add table_options jsonb;
