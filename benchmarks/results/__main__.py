"""Runs each table's commands, and writes their figures to docs/reference/results.md.

Nothing else should be running. The figures in the page's sentences are not rewritten.
"""

import argparse
import subprocess
import sys
from pathlib import Path

from benchmarks.results.definitions import PAGE, TABLES
from benchmarks.results.page import ResultsError, parse, render, replace_table


def output_of(command: str, data: Path) -> str:
    """Run the command with this interpreter, echoing its output so that a failure loses none."""
    words = command.removeprefix("python -m ").split()
    arguments = [sys.executable, "-m", *(str(data) if word == "DATA" else word for word in words)]
    print(command, flush=True)
    done = subprocess.run(arguments, stdout=subprocess.PIPE, encoding="utf-8")
    print(done.stdout, end="", flush=True)
    if done.returncode:
        raise ResultsError(f"`{command}` ended with status {done.returncode}")
    return done.stdout


def rewrite(name: str, data: Path) -> None:
    table = TABLES[name]
    records = [record for command in table.commands for record in parse(output_of(command, data))]
    page = replace_table(PAGE.read_text(encoding="utf-8"), name, render(table, records))
    PAGE.write_text(page, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.results", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of data sets")
    parser.add_argument("tables", choices=TABLES, nargs="+")
    given = parser.parse_args()
    for name in given.tables:
        try:
            rewrite(name, given.data.resolve())
        except ResultsError as error:
            sys.exit(f"The table {name} is unchanged. {error}.")


if __name__ == "__main__":
    main()
