-- A fact-check is a document on its own shelf: its text is the claim that was reviewed.
alter table documents
    add shelf text not null default 'evidence' check (shelf in ('evidence', 'fact_checks')),
    add rating text;
alter table passages add shelf text not null default 'evidence';

-- Each shelf is searched alone, with its own statistics.
alter table postings
    add shelf text collate "C" not null default 'evidence',
    drop constraint postings_pkey,
    add primary key (shelf, term, passage_id) include (frequency, terms);

create table shelves (
    shelf text primary key,
    passages bigint not null,
    terms bigint not null
);
insert into shelves select 'evidence', passages, terms from corpus;
insert into shelves values ('fact_checks', 0, 0);
alter table corpus drop passages, drop terms;

do $$
declare
    whole text := (select indexdef from pg_indexes
                   where schemaname = current_schema and indexname = 'passages_embedding_idx');
    name text;
begin
    if whole is not null then
        drop index passages_embedding_idx;
        for name in select shelf from shelves loop
            execute format('%s where shelf = %L', replace(whole, 'passages_embedding_idx', ''), name);
        end loop;
    end if;
end $$;

-- A run's readings were only kept to save work. Verdicts stay as they are.
alter table claims drop readings, add dossier jsonb not null default '{}';
update claims set method = '' where method is not null;
