"""The tutorial: its commands are read from the page, and must print what the page shows."""

import re
import shlex

from tests.support.installation import Installation
from tests.support.site import ROOT

TUTORIAL = ROOT / "docs" / "use" / "tutorial.md"
CONSOLE_BLOCK = re.compile(r"^```console\n(.*?)^```", re.MULTILINE | re.DOTALL)
VERDICT = re.compile(r"^ *(SUPPORTED|REFUTED|MIXED|UNVERIFIED)  ", re.MULTILINE)
CONFIDENCE = re.compile(r"Confidence \d\.\d\d")
OMISSION = "..."


def steps(page):
    """Yield each command of the page's console blocks, with the output shown under it."""
    for block in CONSOLE_BLOCK.findall(page):
        for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
            command, _, shown = step.partition("\n")
            yield shlex.split(command), shown


def comparable(output):
    """Drop what differs between machines: the wrapping of lines, and the exact confidence."""
    return CONFIDENCE.sub("Confidence", " ".join(output.split()))


def test_the_tutorials_commands_print_what_the_page_shows(tmp_path):
    page = TUTORIAL.read_text(encoding="utf-8")
    # Installation makes the same two settings, so the test does not run this line.
    assert "export CLAIMSTREAM_HOME=$(mktemp -d) CLAIMSTREAM_LIVE_SEARCH=off" in page
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    seen = set()
    with Installation(tmp_path, ALLOW_PRIVATE_URLS="") as installation:
        for (program, *arguments), shown in steps(page):
            assert program == "./run"
            result = installation.run(*arguments)
            assert result.returncode == (3 if "--against" in arguments else 0), result.stderr
            for excerpt in shown.split(OMISSION):
                assert comparable(excerpt) in comparable(result.stdout), arguments
            seen.update(VERDICT.findall(shown))
    assert seen == {"SUPPORTED", "REFUTED", "UNVERIFIED"}
