-- An article's tone alerts wait here, from extraction until its report is written.
alter table checks add tone jsonb not null default '[]';
