-- Each kind of news has its own signal, so that it wakes only those who wait for it.
drop function wake_relay cascade;
create function wake() returns trigger language plpgsql as $$
begin
    perform pg_notify('claimstream', tg_argv[0]);
    return null;
end $$;
create trigger wake after insert on outbox for each row execute function wake('outbox');
create trigger wake after insert on events for each row execute function wake('unnumbered');
create trigger wake after insert on deliveries for each row execute function wake('deliveries');
create trigger wake after update of finished_at on checks for each row
    when (old.finished_at is null) execute function wake('finished');
