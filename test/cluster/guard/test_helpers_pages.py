"""Which pages the helpers read, and for which vacuums they may pin them."""

import ctypes
import mmap
import os

import pytest
from assist_support import create_table, pinned_page, slow_manual_vacuum, vacuum_of
from guard_support import FREEZE_AGE, wait_for_checks
from rescue_support import LARGE

from harness import wait_for

SETTINGS = {
    **LARGE,
    "autovacuum": False,
    "autovacuum_naptime": "1s",
    "shared_buffers": "128MB",
    "senzing_tune.guard": "off",
    "senzing_tune.target_age": FREEZE_AGE,
}
PAGES = 2048
# A slow vacuum stays among the first 200 pages, and the helpers keep well clear of it.
FAR = set(range(850, PAGES))
CHANGE = "UPDATE late SET pad = 'y' WHERE id <= 200 OR id - 1 IN (900, 932, 965, 1200)"
# A vacuum skips a run of 32 pages but not one of 31, and always reads the last page.
CHANGED_AND_BETWEEN = {*range(900, 933), 965, 1200, PAGES - 1}


def path_of(cluster):
    return cluster.datadir / cluster.value("SELECT pg_relation_filepath('late')")


def in_shared_buffers(cluster):
    return FAR.intersection(
        cluster.column(
            """SELECT relblocknumber FROM pg_buffercache
               WHERE relfilenode = pg_relation_filenode('late') AND relforknumber = 0"""
        )
    )


def in_kernel_cache(cluster):
    with open(path_of(cluster), "r+b") as file, mmap.mmap(file.fileno(), 0) as mapping:
        flags = (ctypes.c_ubyte * (len(mapping) // mmap.PAGESIZE))()
        start = ctypes.c_void_p(ctypes.addressof(ctypes.c_char.from_buffer(mapping)))
        assert ctypes.CDLL(None).mincore(start, ctypes.c_size_t(len(mapping)), flags) == 0
    return {page for page in FAR if flags[page * 8192 // mmap.PAGESIZE] & 1}


def cold_table(make_cluster, age, is_frozen=False, options="autovacuum_enabled = off"):
    """But for the changed pages, the table `late` is all-visible, and perhaps frozen."""
    cluster = make_cluster(SETTINGS)
    cluster.sql("CREATE EXTENSION pg_buffercache")
    create_table(cluster, "late", options=options)
    cluster.sql(f"VACUUM (FREEZE {is_frozen}) late")
    cluster.sql(CHANGE)
    cluster.age(age)
    cluster.restart()
    with open(path_of(cluster), "rb") as file:
        os.fsync(file.fileno())
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    return cluster


def needs_kernel_cache(cluster):
    if in_kernel_cache(cluster):
        pytest.skip("this file system keeps its files in memory")


def assert_they_read(cluster, pages):
    cluster.set(guard="on")
    wait_for(lambda: in_kernel_cache(cluster) >= pages, 20, show=lambda: in_kernel_cache(cluster))
    wait_for_checks(cluster, 3)
    assert in_kernel_cache(cluster) == pages


def test_they_read_the_short_runs_that_the_vacuum_does_not_skip(make_cluster):
    cluster = cold_table(make_cluster, 2 * FREEZE_AGE, is_frozen=True)
    needs_kernel_cache(cluster)
    with slow_manual_vacuum(cluster, "late"):
        assert_they_read(cluster, CHANGED_AND_BETWEEN)


def test_they_pin_nothing_for_a_vacuum_that_began_before_its_table_was_old(make_cluster):
    cluster = cold_table(make_cluster, 2 * FREEZE_AGE)
    needs_kernel_cache(cluster)
    with slow_manual_vacuum(cluster, "late", "FREEZE false"):
        cluster.age(2 * FREEZE_AGE - 1_000_000)

        assert_they_read(cluster, CHANGED_AND_BETWEEN)

        assert not in_shared_buffers(cluster)


def test_they_pin_nothing_where_a_sessions_own_settings_decide(make_cluster):
    cluster = cold_table(make_cluster, 160_000_000)
    needs_kernel_cache(cluster)
    with slow_manual_vacuum(cluster, "late", "FREEZE false"):
        cluster.set(guard="on")

        wait_for(lambda: 1000 in in_kernel_cache(cluster))

        assert not in_shared_buffers(cluster)


@pytest.mark.parametrize("age, options", [(100_000_000, "FREEZE"), (195_000_000, "FREEZE false")])
def test_an_aggressive_vacuum_gets_the_all_visible_pages_too(make_cluster, age, options):
    cluster = cold_table(make_cluster, age)
    with slow_manual_vacuum(cluster, "late", options):
        cluster.set(guard="on")

        wait_for(lambda: in_shared_buffers(cluster) >= set(range(850, 1400)), 20)


def test_a_tables_own_option_makes_its_autovacuum_aggressive(make_cluster):
    options = """autovacuum_freeze_table_age = 1000, autovacuum_vacuum_threshold = 1,
                 autovacuum_vacuum_scale_factor = 0"""
    cluster = cold_table(make_cluster, 2 * FREEZE_AGE, options=options)
    with pinned_page(cluster, "late", 205):
        cluster.set(autovacuum=True)
        wait_for(lambda: vacuum_of(cluster, "late"))
        cluster.set(guard="on")

        wait_for(lambda: in_shared_buffers(cluster) >= set(range(850, 1400)), 20)
