-- The earliest reports have only claims, from which their sentences are made.
update checks set report = jsonb_set(report, '{sentences}', (
    select jsonb_agg(jsonb_build_object(
        'start', claim -> 'start', 'end', claim -> 'end', 'verdict', claim -> 'verdict',
        'explanation', claim -> 'explanation', 'evidence', claim -> 'evidence',
        'independent_sources', claim -> 'independent_sources') order by (claim -> 'start')::int)
    from jsonb_array_elements(report -> 'claims') claim))
where report -> 'claims' != '[]' and coalesce(report -> 'sentences', '[]') = '[]';

-- Stored names follow the code's.
alter table claims rename hearing to llm_votes;
alter table claims rename bar to least_relevance;
alter table sightings rename docket to awaiting_llms;
alter table pulses rename to heartbeats;
update claims
set dossier = dossier - 'hearing' || jsonb_build_object('llm_votes', dossier -> 'hearing')
where dossier ->> 'hearing' is not null;

-- Requests to outside services are counted as callers' are. No service has a window over a day.
insert into calls select 'service ' || service, at, at + interval '1 day' from turns;
drop table turns;
alter table rests rename to backoffs;

-- An undated report that a feed brought is news, and no reference work.
create index on aliases (document_id);
