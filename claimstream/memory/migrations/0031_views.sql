-- The queue has a row for each view that holds some of a cluster's claims. It is worked out afresh.
truncate queue_rows;
alter table queue_rows drop constraint queue_rows_pkey, drop is_flagged, drop is_dismissed,
    add view text not null check (view in ('open', 'flagged', 'reviewed', 'dismissed')),
    add claim_ids text[] not null,
    add primary key (cluster, view);
insert into queue_changes (cluster) select distinct cluster from claims;

-- A dismissal was kept on one claim for its whole cluster.
insert into triage (claim_id, dismissed_at)
select claims.id, max(dismissed_at)
from triage join claims dismissed on dismissed.id = claim_id join claims using (cluster)
where dismissed_at is not null group by claims.id
on conflict (claim_id) do update set dismissed_at = excluded.dismissed_at;

-- A digest of the address at which a feed was served, after any redirects.
alter table feeds add served_at text;
