"""The topology table, and the architecture page that draws it."""

import re

from claimstream.streams.topology import TOPOLOGY
from tests.support.site import ROOT


def test_the_diagram_has_an_arrow_for_each_task_that_a_stage_sends_to_another():
    stage_reading = {stage.reads: stage.name for stage in TOPOLOGY}
    sent = {(stage.name, stage_reading[task]) for stage in TOPOLOGY for task in stage.emits}

    page = (ROOT / "docs" / "design" / "architecture.md").read_text()
    arrows = re.findall(r"^  (\w+) -\.?-> (.+)$", page, re.MULTILINE)
    drawn = {(start, end) for start, ends in arrows for end in ends.split(" & ")}

    assert drawn == {(start, end) for start, end in sent if start != end}
