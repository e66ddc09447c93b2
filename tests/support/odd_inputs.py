"""Inputs that once stopped a whole server, or were read only in part. `times` scales each."""

from psycopg.types.json import Jsonb


def rss(description="The harbour is closed.", before=""):
    item = f"<item><title>Harbour</title><description>{description}</description></item>"
    return f'<?xml version="1.0"?>{before}<rss version="2.0"><channel>{item}</channel></rss>'


def blank_lines(times=1):
    return rss(before="\n" * 25_000 * times)


def open_comments(times=1):
    return rss("The harbour is closed. " + "<!-- x " * 25_000 * times)


def open_tombstones(times=1):
    return rss(f"<![CDATA[The harbour is closed. {'<at:deleted-entry ' * 10_000 * times}]]>")


def short_lines(times=1):
    return "\n".join(f"Ln {number:04}" for number in range(4_000 * times))


def one_sentence(times=1):
    return ("the harbour board of Gullhaven counted 12 boats and " * 3_800 * times) + "no more."


def open_fonts(times=1, opening="<font><p>", closing="</p>"):
    paragraphs = (
        f"{opening}Boat number {number} was moored at the old pier all through the winter.{closing}"
        for number in range(400 * times)
    )
    return f"<html><title>Boats</title><body>{''.join(paragraphs)}</body></html>"


def copy_verdict(connection, verdict, count):
    """Store so many claims, each with a copy of the verdict and a check that asked for it."""
    connection.execute(
        """with names as (select 'copy' || md5(random()::text) as id from generate_series(1, %s)),
           made as (insert into claims (id, cluster, text, owner, private, revision)
                    select id, id, id, 'operator', false, 1 from names),
           asked as (insert into checks (id, owner, private, origin, lane, state, finished_at)
                     select id, 'operator', false, 'person', 'interactive', 'done', now()
                     from names),
           seen as (insert into sightings (check_id, claim_id, text, verdict)
                    select id, id, id, '{}' from names)
           insert into verdicts select id, 1, 0, %s || jsonb_build_object('claim_id', id)
           from names""",
        [count, Jsonb(verdict)],
    )
