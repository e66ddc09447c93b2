"""The multilingual profile on the traps, translated, against their English evidence."""

import json
import tomllib
from collections import Counter
from pathlib import Path

from benchmarks.harness import HOUR, installation, report, write_rows
from tests.support import traps

TRANSLATIONS = tomllib.loads(Path(__file__).with_name("traps-translated.toml").read_text())


def main() -> None:
    with installation(PROFILE="multilingual") as memory:
        traps.ingest_evidence(memory)
        for language in ("en", "de", "fr", "pt"):
            claims = [
                trap | {"claim": TRANSLATIONS[trap["claim"]].get(language, trap["claim"])}
                for trap in traps.CLAIMS
                if trap["claim"] in TRANSLATIONS
            ]
            batch = write_rows(memory.folder, language, claims)
            done = memory.run("check", "--batch", batch, "--json", patience=HOUR)
            said = [json.loads(line) for line in done.stdout.splitlines()]
            wrong = [
                answer.get("verdict", "not checked")
                for trap, answer in zip(claims, said, strict=True)
                if "verdict" not in answer or not traps.is_right(trap["expected"], answer)
            ]
            report(
                language=language,
                traps=len(claims),
                right=len(claims) - len(wrong),
                wrong=Counter(wrong),
            )


if __name__ == "__main__":
    main()
