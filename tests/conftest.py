import os

import pytest
from threadpoolctl import threadpool_limits

os.environ["QLIB_PROGRESS"] = "off"  # kernels and servers inherit it
os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"  # as `one_thread` does here


@pytest.fixture(autouse=True, scope="session")
def one_thread():
    """The matrices here are small, so more threads only get in each other's way."""
    with threadpool_limits(1):
        yield
