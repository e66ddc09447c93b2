"""Works on the desk and the extension: python -m web.tasks build | lint | format"""

import hashlib
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any, cast

from pydantic.json_schema import models_json_schema

from claimstream import __version__, browser_extension
from claimstream.downloads import conda_forge
from claimstream.gateway import pages
from claimstream.gateway.app import describe_api
from claimstream.schemas.checks import Event, Subscribe

HERE = Path(__file__).parent
NODE = "24"
FORMATTED = ("src", "scripts", "eslint.config.js")


def node(*command: object) -> subprocess.CompletedProcess[bytes]:
    """Run Node or one of its tools. Node comes from conda-forge."""
    folders = (
        conda_forge.install(f"node-{NODE}", f"nodejs={NODE}") / "bin",
        HERE / "node_modules/.bin",
    )
    path = os.pathsep.join([*map(str, folders), os.environ["PATH"]])
    quiet = {"NO_UPDATE_NOTIFIER": "1", "npm_config_update_notifier": "false"}
    environment = os.environ | quiet | {"PATH": path}
    return subprocess.run(list(map(str, command)), cwd=HERE, env=environment, check=True)


def install() -> None:
    wanted = hashlib.sha256((HERE / "package-lock.json").read_bytes()).hexdigest()
    stamp = HERE / "node_modules" / ".installed"
    if not stamp.exists() or stamp.read_text() != wanted:
        node("npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error")
        stamp.write_text(wanted)


def generate_types() -> None:
    """From the gateway's routes, and the stream's messages, which OpenAPI has no place for."""
    api = describe_api()
    messages = [(Event, "serialization"), (Subscribe, "validation")]
    _, stream = models_json_schema(cast(Any, messages), ref_template="#/components/schemas/{model}")
    api["components"]["schemas"] |= stream["$defs"]
    # TypeScript cannot follow this type's references to itself.
    api["components"]["schemas"]["JsonValue"] = {}
    spec = HERE / "node_modules" / ".openapi.json"
    spec.write_text(json.dumps(api))
    types = HERE / "src/shared/schema.d.ts"
    node("openapi-typescript", spec, "--output", types, "--default-non-nullable=false")


def build(extension: Path, desk: Path) -> None:
    install()
    node("node", "scripts/build-extension.js", __version__, extension.resolve())
    node("node", "scripts/build-desk.js", desk.resolve())


def lint() -> None:
    install()
    generate_types()
    node("tsc")
    node("eslint")
    node("prettier", "--check", "--log-level=warn", *FORMATTED)


def main() -> None:
    match sys.argv[1:]:
        case ["build"]:
            build(browser_extension.FOLDER, pages.FOLDER)
            print(f"Wrote {browser_extension.FOLDER} and {pages.FOLDER}")
        case ["lint"]:
            lint()
        case ["format"]:
            install()
            node("prettier", "--write", "--log-level=warn", *FORMATTED)
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as failed:
        sys.exit(failed.returncode)
