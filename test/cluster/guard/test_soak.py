"""Ten billion XIDs under the guard, with an autovacuum that would never finish by itself."""

import pytest

from harness import wait_for
from harness.soak import GUARDED, LOAD, Soak

pytestmark = pytest.mark.sampler


def carry(soak, xids, paused_at):
    """A busy machine may make the load wait, so the time to freeze is for the benchmarks."""

    def is_young_enough():
        return soak.small_age() < 50_000_000 and soak.cluster.xid_age() < paused_at

    soak.run(xids, seconds_a_step=0.2, after_step=lambda: wait_for(is_young_enough))


@pytest.mark.timeout(900)
def test_the_defaults_carry_it_and_cancel_nothing(make_cluster):
    cluster = make_cluster(GUARDED)

    carry(Soak(cluster), LOAD, paused_at=550_000_000)

    assert "canceling autovacuum task" not in cluster.log()


@pytest.mark.timeout(900)
def test_takeover_carries_it_without_assist(make_cluster):
    cluster = make_cluster({**GUARDED, "senzing_tune.takeover_age": 600_000_000})

    carry(Soak(cluster, assisted=False), LOAD // 2, paused_at=1_510_000_000)

    assert "canceling autovacuum task" in cluster.log()
