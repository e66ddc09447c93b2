"""Writes the public topics' JSON Schemas: python -m claimstream.schemas FOLDER"""

import json
import sys
from pathlib import Path

from claimstream.schemas.topics import PUBLIC_TOPICS, json_schema

if len(sys.argv) != 2:
    sys.exit(__doc__)
for topic in PUBLIC_TOPICS:
    Path(sys.argv[1], f"{topic}.json").write_text(json.dumps(json_schema(topic), indent=2) + "\n")
