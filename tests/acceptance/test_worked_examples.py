"""Each job's worked example is read from its page, and must print what the page shows."""

import json
import re
import shlex
import subprocess
import sys

import pytest

from tests.support.installation import Installation
from tests.support.site import ROOT
from tests.support.waiting import until

BLOCK = re.compile(r"^```(console|json|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)
CONFIDENCE = re.compile(r"Confidence \d\.\d\d")
OMISSION = "..."


def comparable(output):
    """Drop what differs between machines: the wrapping of lines, and the exact confidence."""
    return CONFIDENCE.sub("Confidence", " ".join(output.split()))


def is_part(shown, whole):
    """Whether some JSON has what the page shows, which may leave out fields and items."""
    if isinstance(shown, dict):
        return isinstance(whole, dict) and all(is_part(shown[k], whole.get(k)) for k in shown)
    if isinstance(shown, list):
        return all(any(is_part(item, other) for other in whole) for item in shown)
    return shown == (pytest.approx(whole, abs=0.1) if isinstance(whole, float) else whole)


class Terminal:
    def __init__(self, installation, site):
        self.installation, self.output = installation, ""
        self.addresses = {"http://127.0.0.1:8000": site.url("")}

    def here(self, text):
        for shown, real in self.addresses.items():
            text = text.replace(shown, real)
        return text

    def run(self, *command):
        options = {"cwd": self.installation.folder, "env": self.installation.environment}
        return subprocess.run(command, capture_output=True, text=True, **options)

    def enter(self, line, shown):
        program, *arguments = shlex.split(self.here(line))
        if arguments[:2] == ["-m", "http.server"]:
            return  # The `site` fixture serves the same folder.
        if arguments == ["serve", "&"]:
            address = self.installation.serve().client.base_url
            self.addresses["http://127.0.0.1:8765"] = str(address)
            return

        def prints_it():
            ours = program == "./run"
            result = self.installation.run(*arguments) if ours else self.run(program, *arguments)
            assert result.returncode == (3 if "--against" in arguments else 0), result.stderr
            self.output = result.stdout
            excerpts = map(comparable, shown.split(OMISSION))
            return all(excerpt in comparable(result.stdout) for excerpt in excerpts)

        # A story grows as its feeds are polled, so a reader too would ask again.
        assert until(prints_it, line) if arguments == ["stories"] else prints_it(), self.output


@pytest.mark.parametrize("job", ["drafts", "reading", "news", "stream"])
def test_a_job_s_examples_print_what_its_page_shows(job, tmp_path, site):
    blocks = BLOCK.findall((ROOT / "docs" / "jobs" / f"{job}.md").read_text(encoding="utf-8"))
    assert blocks[0][0] == "console"
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    with Installation(tmp_path) as installation:
        terminal = Terminal(installation, site)
        for kind, block in blocks:
            if kind == "console":
                for step in re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
                    terminal.enter(*step.split("\n", 1))
            elif kind == "json":
                assert is_part(json.loads(block), json.loads(terminal.output)), terminal.output
            else:
                result = terminal.run(sys.executable, "-c", terminal.here(block))
                printed = re.findall(r"^# (.+)", block, re.MULTILINE)
                assert printed and result.stdout.splitlines() == printed, result.stderr
