"""What `make bench` runs: each comparison's arms in alternation, each on a pristine cluster."""

import argparse
import importlib
import json
import os
import re
import time
from dataclasses import asdict
from pathlib import Path
from typing import Iterator

from benchmarks import output
from benchmarks.model import SCALES, Bench, Comparison, Measurement, Result
from harness import HarnessError, Installation, private_installation
from harness.errors import run_program
from harness.paths import BUILD
from harness.volume import CannotMount

MODULES = [
    "guard_passes", "guard_overhead", "guard_load", "guard_freeze", "guard_scattered",
    "guard_replica", "forecast", "prefetch", "tuning", "indexes", "inserts", "tpcb",
]


def measure(comparison: Comparison) -> Result:
    """Each round starts one arm further on, so that no arm always follows the same one."""
    runs: dict[str, list[Measurement]] = {arm: [] for arm in comparison.arms}
    arms = list(comparison.arms)
    for number in range(comparison.rounds):
        first = number % len(arms)
        for arm in arms[first:] + arms[:first]:
            runs[arm].append(comparison.arms[arm]())
    return Result(comparison, runs)


def results_of(bench: Bench, module: str) -> Iterator[tuple[Result, float]]:
    """With the seconds that each took."""
    try:
        for comparison in importlib.import_module(f"benchmarks.{module}").comparisons(bench):
            started = time.monotonic()
            yield measure(comparison), time.monotonic() - started
    except CannotMount as reason:
        print(f"Skipped the rest of {module}: {reason}\n", flush=True)


def describe_machine(installation: Installation) -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    return (
        f"{installation.pg_config('--version')}, {len(os.sched_getaffinity(0))} CPUs"
        f"{f' ({model[1]})' if model else ''}, {memory:.0f} GB of memory"
    )


def run_all(bench: Bench, modules: list[str], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    sections = [
        f"Scale {bench.scale}: {describe_machine(bench.installation)}. A cell is the median, "
        "half the range over the rounds, and in brackets the ratio to the first arm.\n"
    ]
    runs = {}
    for module in modules:
        for result, seconds in results_of(bench, module):
            comparison = result.comparison
            sections.append(output.table(result))
            print(f"{sections[-1]}\n(took {seconds:.0f} s)\n", flush=True)
            output.plot_figures(result, folder)
            output.plot_curves(result, folder)
            runs[comparison.name] = {
                arm: [asdict(run) for run in each] for arm, each in result.runs.items()
            }
            (folder / "results.md").write_text("\n".join(sections))
            (folder / "results.json").write_text(json.dumps(runs, indent=1))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pg", help="a version from 15 to 19; Debian's own by default")
    parser.add_argument("--scale", choices=SCALES, default="quick")
    parser.add_argument("modules", nargs="*", help=f"of {', '.join(MODULES)}; all by default")
    options = parser.parse_args()
    for module in options.modules:
        if module not in MODULES:
            raise HarnessError(f'no benchmark is named "{module}"; there are: {", ".join(MODULES)}')
    folder = BUILD / "bench" / options.scale
    with private_installation(options.pg) as installation:
        started = time.monotonic()
        run_all(Bench(installation, options.scale), options.modules or MODULES, folder)
    print(f"Done in {time.monotonic() - started:.0f} s. The table and the plots are in {folder}.")
    return 0


if __name__ == "__main__":
    run_program(main)
