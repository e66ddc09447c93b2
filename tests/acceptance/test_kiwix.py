"""Wikipedia on the user's own disk, through a real kiwix-serve."""

import os

import pytest

from tests.support.kiwix import IS_INSTALLED, serving_zim

pytestmark = pytest.mark.skipif(
    not IS_INSTALLED and not os.environ.get("CI"), reason="needs kiwix-tools and zim-tools"
)

DAM = """<h1>Orrel Dam</h1><table class="infobox"><tr><th colspan="2">Orrel Dam</th></tr>
<tr><th>Country</th><td><a href="1.html">Orrowmere</a></td></tr>
<tr><th>Height</th><td>85 metres<sup class="reference">[1]</sup></td></tr></table>
<p>The Orrel Dam is a gravity dam on the river Orrel.</p>
<details><summary><h2>Wildlife</h2></summary><p>Otters live below the spillway.</p></details>
<details><summary><h2>History</h2></summary><p>The dam was completed in 1962.</p></details>"""


def test_a_claim_is_decided_from_an_empty_memory_with_live_search_off(installation, tmp_path):
    with serving_zim(tmp_path / "zim", {"Orrel Dam": DAM, "Orrowmere": "<p>An island.</p>"}) as url:
        installation.variables["KIWIX_URL"] = url
        (installation.folder / "claims.csv").write_text(
            "claim\nThe Orrel Dam is 85 metres high.\nThe Orrel Dam was completed in 1985.\n"
        )
        high, late = installation.json("check", "--batch", "claims.csv")
        assert installation.json("doctor", "services")[0]["ok"]
    assert high["verdict"] == "supported" and "Height: 85 metres" in high["evidence"][0]["quote"]
    assert late["verdict"] == "refuted" and "1962" in late["evidence"][0]["quote"]
    with installation.sql() as connection:
        assert not connection.execute("select from documents where text ~ 'Otters'").fetchall()
    stopped = installation.run("doctor", "services")
    assert stopped.returncode == 1 and "kiwix could not be reached" in stopped.stdout
