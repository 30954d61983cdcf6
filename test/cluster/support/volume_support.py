"""Small volumes, for tests that fill a disk."""

import pytest

from harness.volume import CannotMount, mounted_volume


@pytest.fixture(name="small_volume")
def small_volume_fixture(installation, after_clusters):
    """small_volume() gives a new Volume with 1 GB free, which the server's user owns."""

    def make():
        try:
            return after_clusters.enter_context(mounted_volume(installation))
        except CannotMount as reason:
            pytest.skip(str(reason))

    return make
