import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from threadpoolctl import ThreadpoolController

from egomem import StoreError
from egomem.system.threads import one_blas_thread
from tests.conftest import ROOT


@pytest.fixture
def counts():
    """Reads the BLAS thread counts of a program that has chosen 3."""
    blas = ThreadpoolController().select(user_api="blas")
    if not blas.lib_controllers:
        pytest.skip("this BLAS has no thread count to set")
    # From a thread that ends, since threadpoolctl lets only one living thread change OpenBLAS.
    with ThreadPoolExecutor(1) as other:
        chosen = other.submit(blas.limit, limits=3).result()
    yield lambda: {each["num_threads"] for each in blas.info()}
    with ThreadPoolExecutor(1) as other:
        other.submit(chosen.restore_original_limits).result()


def test_calls_that_overlap_leave_the_count_as_it_was(counts):
    with ThreadPoolExecutor(1) as one, ThreadPoolExecutor(1) as another:
        calls = (one, one_blas_thread()), (another, one_blas_thread())
        for thread, limit in calls:
            thread.submit(limit.__enter__).result()
        assert counts() == {1}
        for thread, limit in calls:
            thread.submit(limit.__exit__, None, None, None).result()
    assert counts() == {3}


def test_a_call_that_fails_leaves_it_too(memory, counts):
    with pytest.raises(StoreError):
        memory.ask("where are my keys")
    assert counts() == {3}


_USE_EGOMEM = """
import os
import cv2, numpy
from threadpoolctl import ThreadpoolController

def counts():
    variables = {name: value for name, value in os.environ.items() if "THREADS" in name}
    return libraries.info(), cv2.getNumThreads(), variables

libraries = ThreadpoolController()
libraries.limit(limits=3)
before = counts()
import egomem
memory = egomem.Memory()
assert counts() == before

from tests import footage, standin
standin.Workspace.models = standin.standin_models
memory.observe(footage.scene(0, [("red", 0, 1)]))
memory.ask("red square")
assert counts() == before
"""


def test_importing_and_using_egomem_changes_no_thread_count():
    result = subprocess.run([sys.executable, "-c", _USE_EGOMEM], cwd=ROOT, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
