-- The bodies are given with `return`, which binds their calls now. A restore has no search path.

-- `text.words.fold` takes the same marks off. Unicode cannot decompose the letters listed here.
create function unaccented(text) returns text language sql immutable parallel safe
return replace(replace(replace(replace(replace(replace(replace(
    translate(regexp_replace(normalize($1, nfd), '[\u0300-\u036f]', '', 'g'),
              'øØłŁđĐðÐħĦı', 'oOlLdDdDhHi'),
    'ß', 'ss'), 'æ', 'ae'), 'Æ', 'Ae'), 'œ', 'oe'), 'Œ', 'Oe'), 'þ', 'th'), 'Þ', 'Th');

create function undotted(text) returns text language sql immutable parallel safe
return regexp_replace(unaccented($1), '\m([A-Z])\.([A-Z])\.(?:([A-Z])\.)?', '\1\2\3', 'g');

-- A short acronym is also kept under a form of its own, since to the English stemmer WHO is too
-- common to count, and US is "us". "The" is dropped, and keeps a phrase from spanning two forms.
create function with_acronyms(text) returns text language sql immutable parallel safe
return $1 || ' the ' || regexp_replace($1, '\m([A-Z]{2,3})\M', 'acronym\1q', 'g');

create function stems_of(text) returns tsvector language sql immutable parallel safe
return to_tsvector('english', with_acronyms(undotted($1)));

-- Each word is also kept whole, under a form that the stemmer leaves alone, for exact phrases.
drop function words_of, query_of cascade;
create function words_of(text) returns tsvector language sql immutable parallel safe
return stems_of($1) || to_tsvector('english', 'the ' ||
    regexp_replace(with_acronyms(undotted($1)), '\m([[:alpha:]]+)\M', 'exact\1q', 'g'));

-- Splitting at quotation marks leaves the phrases in the even places.
create function query_of(text) returns tsquery language sql immutable parallel safe
return (select websearch_to_tsquery('english', coalesce(string_agg(
            case when place % 2 = 1 then part
                 else regexp_replace(part, '\m([[:alpha:]]+)\M', 'exact\1q', 'g') end,
            '"' order by place), ''))
        from string_to_table(regexp_replace(translate(undotted($1), '“”', '""'),
                                            '\m(?!(?:OR|AND)\M)([A-Z]{2,3})\M', 'acronym\1q', 'g'),
                             '"') with ordinality parts (part, place));

create index on claims using gin (words_of(text || ' ' || coalesce(reading, '')));

-- Passages are now indexed without their accents too.
create temporary table accented on commit drop as
select passages.id, passages.shelf, terms, to_tsvector('english', unaccented(whole)) as words
from passages join documents on documents.id = document_id,
     concat_ws(' ', title, heading, passages.text) whole
where octet_length(whole) > length(whole) and unaccented(whole) != whole;
delete from postings using accented where passage_id = accented.id;
insert into postings (shelf, term, passage_id, frequency, terms)
select shelf, lexeme, id, cardinality(positions), terms from accented, unnest(words);
truncate vocabulary;
insert into vocabulary select shelf, term, count(*) from postings group by shelf, term;
