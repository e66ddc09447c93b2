-- A draft's sources. Null for any other check.
alter table checks add given jsonb;

alter table webhooks add takes_reports boolean not null default false;
-- A report's message is about a check, and no one claim.
alter table deliveries alter claim_id drop not null,
    add check_id text references checks on delete cascade;
create index on deliveries (check_id) where check_id is not null;
