"""The project as users get it: installed outside the checkout."""

import json
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
RANK = ["rank", "Do dogs stay free?", str(ROOT / "corpora" / "hotel.md"), "--provider", "local", "--model", "fast"]


def pip(*arguments):
    subprocess.run([sys.executable, "-m", "pip", "-q", *map(str, arguments)], check=True)


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_an_installed_copy_gives_the_same_ranking(cli, tmp_path, way):
    package, site = f"git+{ROOT.as_uri()}", tmp_path / "site"
    if way == "wheel":
        pip("wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT)
        [package] = tmp_path.glob("noulrank-*.whl")
    pip("install", "--no-deps", "--target", site, package)
    # With -S no path file is read, so the dependencies are found and the editable checkout is not.
    paths = [str(site), sysconfig.get_path("purelib")]
    script = f"import sys; sys.path += {paths!r}; from ranker.cli.main import main; sys.exit(main())"
    done = subprocess.run([sys.executable, "-ISc", script, *RANK], cwd=tmp_path, capture_output=True, check=True)
    assert json.loads(done.stdout) == json.loads(cli(*RANK).stdout)
    for file in ("bin/ranker", "ranker/py.typed", "splitters/py.typed", "ranker/server/page/page.js"):
        assert (site / file).is_file()
