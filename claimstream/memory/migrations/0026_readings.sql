-- A counterpart now holds chances and marked words. Each report is read again when its story next
-- changes, and until then the article keeps the comparison that it has.
update counterparts set method = '', found = '[]';
