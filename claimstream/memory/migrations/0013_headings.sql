-- What a passage stands under. Older passages have none until their document is indexed again.
alter table passages add heading text not null default '';
