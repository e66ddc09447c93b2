"""Writes the settings page from `Settings`: python -m tests.support.settings_page"""

import ast
import inspect
import re
import textwrap

from claimstream.settings import Settings
from tests.support.site import ROOT

PAGE = ROOT / "docs" / "reference" / "settings.md"
OPENING = """# Settings

Each is an environment variable, shown with its default. Lists are separated by commas. `CLAIMSTREAM_LOG_FORMAT=json`
logs JSON Lines.
"""  # noqa: E501


def with_default(name):
    default = Settings.model_fields[name].default
    is_plain = type(default) in (int, float, str) and not str(default).startswith("https:")
    if name == "proxies":
        default, is_plain = ",".join(default), True
    return f"`CLAIMSTREAM_{name.upper()}`" + (f" (`{default}`)" if is_plain else "")


def page():
    source = inspect.getsource(Settings)
    lines, blocks, names = source.splitlines(), [OPENING.rstrip()], []
    for node in ast.parse(source).body[0].body:
        if isinstance(node, ast.AnnAssign):
            names.append(with_default(node.target.id))
            if heading := re.fullmatch(r" +# (.+)", lines[node.lineno - 2]):
                blocks.append(f"\n## {heading[1]}\n")
        elif isinstance(node, ast.Expr):
            entry = f"- {', '.join(names)}: {' '.join(node.value.value.split())}"
            blocks.append(textwrap.fill(entry, 120, subsequent_indent="  ", break_on_hyphens=False))
            names = []
    assert not names, f"{names} have no docstring"
    return "\n".join(blocks) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page())
