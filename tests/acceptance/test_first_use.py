"""The demo, and the package as it is installed away from the checkout."""

import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

from tests.support.installation import Installation
from tests.support.memory import FALSE
from tests.support.site import ROOT, SAMPLE
from tests.support.waiting import until


def test_the_demo_streams_verdicts_and_leaves_the_users_home_alone(tmp_path):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    program = ["env", f"TMPDIR={scratch}", sys.executable, ROOT / "examples" / "demo.py"]
    with Installation(tmp_path, program) as installation:
        demo = installation.start()
        until(lambda: "The demo is done" in demo.log.read_text() or demo.poll(), "its end")
        demo.terminate()
        assert demo.wait(60) == 0
    # The ferry's reports come after the first five.
    *first, ferry = demo.log.read_text().split("REPORT", 5)
    shown = "".join(first)
    assert "£7.5 million [£5.7 million]" in " ".join(ferry.split())
    assert [shown.count(label) for label in ("SUPPORTED", "REFUTED", "UNVERIFIED")] == [2, 2, 3]
    assert shown.count("Changed from unverified to refuted") == 2
    assert not installation.home.exists()
    assert not list(scratch.glob("claimstream*"))


def test_a_built_wheel_ingests_and_checks_where_torch_is_not_installed(tmp_path):
    uv = shutil.which("uv", path=Path(sys.executable).parent) or "uv"
    subprocess.run([uv, "build", "--quiet", "--out-dir", tmp_path, ROOT], check=True)
    environment = tmp_path / "venv"
    venv.create(environment, symlinks=True)
    (wheel,) = tmp_path.glob("*.whl")
    install = [uv, "pip", "install", "--quiet", "--no-deps", "--python", environment, wheel]
    subprocess.run(install, check=True)
    # Borrow the dependencies that `./run` would install, and not the checkout.
    (packages,) = environment.glob("lib/*/site-packages")
    left_out = ("torch", "functorch", "transformers", "sentence_transformers", "claimstream")
    left_out += ("scipy", "sklearn", "scikit_learn")
    for package in Path(sysconfig.get_path("purelib")).iterdir():
        is_wanted = not package.name.startswith(left_out) and package.suffix != ".pth"
        if is_wanted and not (packages / package.name).exists():
            (packages / package.name).symlink_to(package)

    with Installation(tmp_path, [environment / "bin" / "claimstream"]) as installation:
        installation.json("ingest", SAMPLE / "almanac")
        assert installation.json("check", FALSE)[0]["verdict"] == "refuted"
        (report,) = installation.json("check", "--article", SAMPLE / "gazette/open-day.html")
        assert "supported" in {claim["verdict"] for claim in report["claims"]}
        refused = installation.run("eval", tmp_path)
        assert "needs the training packages" in refused.stderr
        installation.variables["RUNTIME"] = "torch"
        assert "needs the torch packages" in installation.run("doctor", "models").stdout
