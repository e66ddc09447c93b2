alter table story_reports
    -- The report's analysed sentences and their vectors, so that it is parsed once for its story.
    add sentences bytea,
    add vectors bytea,
    -- The report's version and the method, without which the two are out of date.
    add analysed_as text;

-- How many reports its story had when the article was last compared.
alter table comparisons add story_size integer not null default 0;

-- A counterpart now says where its rival words stand.
update counterparts set method = '', found = '[]';
