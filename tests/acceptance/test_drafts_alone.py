"""A draft checked with no server and no database, as a gate and from a program."""

import json
import subprocess
import sys

from tests.support.drafts import FOLDER, INTERVIEW, SURVEY, VERDICTS
from tests.support.waiting import PATIENCE

PROGRAM = """
import asyncio, json, sys
from pathlib import Path
import claimstream

async def in_a_loop():
    draft, *sources = map(Path, sys.argv[1:])
    return claimstream.check_text(draft.read_text(encoding="utf-8"), sources)

reports = [asyncio.run(in_a_loop()), claimstream.check_text("It is 5 m long.", "It is 5 m long.")]
print(json.dumps([[one.verdict for one in report.sentences] for report in reports]))
"""


def test_the_exit_status_is_a_gate(installation):
    def status(text):
        (installation.folder / "draft.txt").write_text(text, encoding="utf-8")
        result = installation.run("check", "--article", "draft.txt", "--against", SURVEY, "--json")
        assert len(json.loads(result.stdout)["sentences"]) == 1
        return result.returncode

    assert status("The work will cost £2.4 million.") == 0
    assert status("The work will cost £4.2 million.") == 3
    assert status("A free ferry will run during the closure.") == 4
    missing = installation.run("check", "--article", "draft.txt", "--against", "gone.pdf")
    assert missing.returncode == 1 and "cannot read gone.pdf" in missing.stderr
    assert not (installation.home / "postgres").exists()


def test_check_text_runs_in_the_callers_process(installation):
    command = [sys.executable, "-c", PROGRAM, FOLDER / "draft.md", SURVEY, INTERVIEW]
    output = subprocess.check_output(command, env=installation.environment, timeout=PATIENCE)
    assert json.loads(output) == [VERDICTS, ["supported"]]
    assert not (installation.home / "postgres").exists()
