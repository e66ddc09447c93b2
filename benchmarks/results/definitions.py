"""The tables of the results page, by the names in its markers."""

from pathlib import Path

from benchmarks.results.page import Row, Table

PAGE = Path(__file__).parents[2] / "docs" / "reference" / "results.md"

_MEASURE_AND_RESULT = ["Measure", "Result"]


def _from_speed(label: str, measure: str) -> Row:
    """A row that repeats what `benchmarks.speed` prints for that measure."""
    return Row(label, ["{result}"], where={"measure": measure})


TABLES = {
    "stories": Table(
        ["claimstream eval DATA stories --json"],
        [
            "Set",
            "Rows",
            "Real",
            "Loose wording",
            "Repeats",
            "False rows an article",
            "Slips found",
            "Right outlet blamed",
        ],
        [
            Row(
                "`ecb`",
                [
                    "{rows}",
                    "{real:.0%}",
                    "{forgivable:.0%}",
                    "{repeats:.0%}",
                    "{false_rows:.2f}",
                    "{slips_found:.0%} of {slips}",
                    "{blamed:.0%}",
                ],
                where={"set": "ecb"},
            )
        ],
    ),
    "articles": Table(
        ["claimstream eval DATA articles --json"],
        [
            "Set",
            "Caught",
            "… figures; times; reversals; names; speakers",
            "False alarms an article",
            "Confirmed, shown as supported",
            "Errors shown as supported",
            "Unfounded support",
        ],
        [
            Row(
                f"`{name}`",
                [
                    "{caught:.0%}",
                    "{caught_figure:.0%}; {caught_time:.0%}; {caught_direction:.0%}; "
                    "{caught_name:.0%}; {caught_attribution:.0%}",
                    "{false_alarms:.2f} ({false_refutations:.2f} `refuted`)",
                    "{corroborated:.0%}",
                    "{endorsed:.1%}",
                    "{unfounded_support:.0%}",
                ],
                where={"set": name},
            )
            for name in ("basil", "ecb")
        ],
    ),
    "drafts": Table(
        ["claimstream eval DATA drafts --json"],
        ["Set", "Texts", "Faithful, passed", "Others, stopped", "Balanced accuracy"],
        [
            Row(
                label,
                [
                    "{rows}",
                    "{faithful_passed:.0%}",
                    "{others_stopped:.0%}",
                    "{balanced_accuracy:.2f}",
                ],
                where={"set": name, "system": domain},
            )
            for label, name, domain in [
                ("`summedits`: news", "summedits", "news"),
                ("… earnings calls", "summedits", "ectsum"),
                ("… meetings", "summedits", "qmsumm"),
                ("… papers", "summedits", "scitldr"),
                ("… all four", "summedits", "full"),
                ("`defacto`", "defacto", "full"),
            ]
        ],
    ),
    "verdicts": Table(
        ["claimstream eval DATA verification --json"],
        ["Set", "Claims", "Decided", "Of those, right", "True called refuted", "Accuracy"],
        [
            Row(
                f"`{name}`",
                [
                    "{rows}",
                    "{decided_share}",
                    "{decided_right}",
                    "{true_refuted}",
                    "{accuracy:.2f}",
                ],
                where={"set": name, "system": "full"},
            )
            for name in ("fever", "fool_me_twice", "averitec", "climate_fever", "wice", "emergent")
        ],
    ),
    "speed": Table(
        [
            "python -m benchmarks.speed DATA --only throughput search",
            "python -m benchmarks.speed DATA --only workers --claims 60",
            "python -m benchmarks.articles DATA",
        ],
        _MEASURE_AND_RESULT,
        [
            *(
                _from_speed(f"`{name}` claims a second", f"New `{name}` claims a second")
                for name in ("fever", "fool_me_twice", "averitec")
            ),
            _from_speed(
                "`fool_me_twice` on Kafka: one single-core worker; two",
                "Claims a second: one pinned worker; two",
            ),
            _from_speed("Searching 200,000 passages", "Hybrid search, 200,000 passages"),
            Row(
                "An article against two reports",
                ["{seconds:.1f} s, {peak_gb:.1f} GB; first result in {first_result_seconds:.1f} s"],
            ),
        ],
    ),
    "load": Table(
        [
            "python -m benchmarks.newsroom DATA --minutes 10",
            "python -m benchmarks.ageing DATA --only standing",
        ],
        _MEASURE_AND_RESULT,
        [
            Row("CPU time an article", ["{cpu_seconds_an_article} s"]),
            Row("Share of two cores", ["{share_of_two_cores:.0%}"]),
            Row("Largest backlog", ["{largest_backlog} tasks"]),
            Row("Peak memory, with the database", ["{peak_gb:.1f} GB"]),
            Row("The person's median wait", ["{busy_p50_p95[0]} s ({idle_p50_p95[0]} s idle)"]),
            *(
                Row(
                    f"An article among {size:,} standing claims",
                    ["{cpu_seconds} CPU-seconds"],
                    where={"standing": size},
                )
                for size in (10_000, 100_000)
            ),
        ],
    ),
}
