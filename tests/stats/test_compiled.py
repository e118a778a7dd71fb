"""A kernel gives the same bits when it has just been compiled as when it is read from the cache."""

import os
import subprocess
import sys

SCRIPT = """
import numpy as np
from grnflow.engines.cid.directness import residual_terms

terms = np.random.default_rng(0).normal(size=(4, 3, 70)).astype(np.float32)
print(residual_terms(terms, np.array([0]), np.array([[1, 2, 3]])).tobytes().hex())
"""


def test_the_first_run_equals_the_second(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-c", SCRIPT]
    first = subprocess.check_output(command, env=environment)
    assert list(tmp_path.rglob("*.nbc"))
    assert subprocess.check_output(command, env=environment) == first
