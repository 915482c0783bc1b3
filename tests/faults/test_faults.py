import subprocess
import sys

import pytest

from tests.support.app import ROOT
from tests.support.namespace import require_namespaces


@pytest.mark.timeout(300)
def test_one_fault_of_each_kind_loses_nothing():
    require_namespaces()
    harness = [sys.executable, "-m", "tests.faults.harness", "--faults", "8"]
    done = subprocess.run(harness, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "survived 8 faults" in done.stdout
