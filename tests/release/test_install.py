"""pip's ways in. They download packages, so they run only with AUTOSTEER_TEST_INSTALLS=1."""

import os
import subprocess
import sys
from contextlib import closing

import pytest

from tests.release.main_job import do_main_job
from tests.support.app import ROOT, App

pytestmark = [
    pytest.mark.skipif(not os.environ.get("AUTOSTEER_TEST_INSTALLS"), reason="It downloads."),
    pytest.mark.timeout(900),
]


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_a_fresh_environment_with_no_compiler(source, tmp_path):
    requirement = f"git+file://{ROOT}"
    if source == "wheel":
        build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
        subprocess.run(build, cwd=ROOT, check=True)
        [requirement] = tmp_path.glob("*.whl")
    programs = tmp_path / "environment/bin"
    subprocess.run([sys.executable, "-m", "venv", programs.parent], check=True)
    no_compiler = os.environ | {"CC": "false", "CXX": "false", "RUSTC": "false"}
    install = [programs / "pip", "install", "--quiet", requirement]
    subprocess.run(install, cwd=tmp_path, env=no_compiler, check=True)
    with closing(App(tmp_path, [str(programs / "autosteer")])) as app:
        do_main_job(app)
