"""What the fork server loads once, so that each command need not.

Nothing here may start a thread, since a forked process would be left without it.
"""

import gc
from importlib import import_module

from claimstream.models.parser import import_spacy
from claimstream.text import language
from claimstream.text.numbers import units

for module in (
    "claimstream.cli.main",
    "claimstream.cli.commands.serve",
    "claimstream.streams.faust_runner",
    "langgraph.graph",
    "onnxruntime",
):
    import_module(module)
import_spacy()
language.detector()
units.registry()
gc.freeze()
