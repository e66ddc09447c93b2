-- How many passages hold each term, so that search need not read a common one's postings.
create table vocabulary (
    shelf text collate "C" not null,
    term text collate "C" not null,
    holders integer not null,
    primary key (shelf, term)
) with (fillfactor = 70);
insert into vocabulary select shelf, term, count(*) from postings group by shelf, term;
