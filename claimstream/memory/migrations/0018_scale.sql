-- A claim that no one has made or asked lately is not matched against new passages.
alter table claims add resting boolean not null default false;
do $$
declare
    length integer := (select vector_dims(embedding) from claims where embedding is not null limit 1);
begin
    length := coalesce(length, (select vector_dims(embedding) from passages limit 1));
    if length is not null and (select embedder from installation) is not null then
        execute format('create index on claims using hnsw '
                       '((embedding::halfvec(%s)) halfvec_cosine_ops) where not resting', length);
    end if;
end $$;

-- Documents whose passages, with marks in this range, have yet to be matched against the claims.
create table unmatched_documents (
    document_id text primary key references documents on delete cascade,
    after_mark bigint not null,
    mark bigint not null
);

-- What another report confirms of an article's opening, until the whole has been compared.
alter table checks add preview jsonb not null default '[]';
