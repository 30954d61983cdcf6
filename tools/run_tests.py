"""What `make test` and `make sanitize` run: each suite in turn, on throwaway clusters."""

import argparse
import os
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Callable

from harness import CHECKOUT, Cluster, HarnessError, Installation, private_installation
from harness.building import JOBS, build, build_client, configure_cmake, fetch
from harness.errors import run_program
from harness.paths import BUILD
from harness.sanitizers import UNIT_TEST_ENVIRONMENT, build_sanitized, sanitize, take_reports

# The soaks take minutes even at full speed.
NOT_FOR_SANITIZERS = ["test/cluster/guard/test_soak.py"]
QUICK_TESTS = CHECKOUT / "test/quick.txt"


class Run(ExitStack):
    """One run's options. The server is fetched and built for only when a suite asks for it."""

    def __init__(
        self, version: str | None, accept: bool, sanitized: bool, quick: bool, arguments: list[str]
    ) -> None:
        super().__init__()
        self.version = version
        self.accept = accept
        self.sanitized = sanitized
        self.quick = quick
        self.arguments = arguments

    @cached_property
    def installation(self) -> Installation:
        installation = self.enter_context(private_installation(self.version))
        if self.sanitized:
            sanitize(installation, self.version)
        return installation

    @cached_property
    def client(self) -> Path:
        if self.sanitized:
            return build_sanitized(self.version, "senzing-tune") / "senzing-tune"
        return build_client()

    def sanitizers_are_silent(self) -> bool:
        """Prints the servers' reports. A test can pass although some process has made one."""
        has_servers = self.sanitized and "installation" in vars(self)
        reports = take_reports(self.installation) if has_servers else []
        if reports:
            print(*reports[:5], f"Reports from the sanitizers: {len(reports)}", sep="\n")
        return not reports

    def chosen(self, files: list[Path]) -> list[Path]:
        """The files that the arguments name, or all of them."""
        by_name = {file.stem: file for file in files}
        names = [Path(argument).stem for argument in self.arguments if not argument.startswith("-")]
        for name in names:
            if name not in by_name:
                raise HarnessError(f'no test is named "{name}"; there are: {", ".join(by_name)}')
        return [by_name[name] for name in names] or files

    def options(self) -> list[str]:
        return [argument for argument in self.arguments if argument.startswith("-")]


def passes(*command: str | Path, env: dict[str, str] | None = None) -> bool:
    return subprocess.run(command, cwd=CHECKOUT, env=env).returncode == 0


def unit(run: Run, files: list[Path]) -> bool:
    if run.sanitized:
        program = build_sanitized(run.version, "unit_tests") / "unit_tests"
        environment = os.environ | UNIT_TEST_ENVIRONMENT
        return passes(program, "--gtest_brief=1", *run.arguments, env=environment)
    folder = BUILD / "unit"
    configure_cmake(folder, "-DBUILD_LIBRARY=OFF", "-DCMAKE_CXX_FLAGS=-D_GLIBCXX_ASSERTIONS")
    build("cmake", "--build", folder, "--parallel", str(JOBS))
    return passes(folder / "unit_tests", "--gtest_brief=1", *run.arguments)


def regress(run: Run, files: list[Path]) -> bool:
    names = [file.stem for file in run.chosen(files)]
    installation = run.installation
    output = BUILD / f"regress-{run.version or 'debian'}"
    shutil.rmtree(output, ignore_errors=True)
    output.mkdir()
    expected = CHECKOUT / "expected"
    if run.accept:
        expected.mkdir(exist_ok=True)
        for name in names:
            (expected / f"{name}.out").touch()

    program = Path(installation.pg_config("--pkglibdir")) / "pgxs/src/test/regress/pg_regress"
    with Cluster(installation, preload=False) as cluster:
        passed = passes(
            program, f"--bindir={installation.bindir}", f"--inputdir={CHECKOUT}",
            f"--outputdir={output}", "--dbname=contrib_regression", *run.options(), *names,
            env=cluster.client_environment(),
        )
    if not passed and (output / "regression.diffs").exists():
        print((output / "regression.diffs").read_text(errors="replace"))
    if run.accept:
        for name in names:
            shutil.copyfile(output / f"results/{name}.out", expected / f"{name}.out")
        print("Accepted. Review it with: git diff expected")
    return passed or run.accept


def find_pgtap() -> tuple[Path, list[str | Path]]:
    """pgTAP's script, which loads on every version, and the command for pg_prove."""
    if "PGTAP_SQL" in os.environ:
        return Path(os.environ["PGTAP_SQL"]), ["pg_prove"]
    usr = fetch("pgtap") / "usr"
    scripts = usr.glob("share/postgresql/*/extension/pgtap--*.sql")
    script = max(script for script in scripts if script.name.count("--") == 1)
    return script, ["perl", "-I", usr / "share/perl5", usr / "bin/pg_prove"]


def pgtap(run: Run, files: list[Path]) -> bool:
    files = run.chosen(files)
    script, pg_prove = find_pgtap()
    passed = True
    with Cluster(run.installation, sampler=False) as cluster:
        cluster.create_database("pgtap").psql("", "--single-transaction", "--file", script)
        for file in files:
            database = cluster.create_database(f"test_{file.stem}", "TEMPLATE pgtap")
            passed &= passes(
                *pg_prove, "--norc", "--failures", *run.options(), file.relative_to(CHECKOUT),
                env=database.client_environment(),
            )
            cluster.drop_database(database.name)
    return passed


def cluster(run: Run, files: list[Path]) -> bool:
    environment = os.environ | {
        "SENZING_TUNE_INSTALLATION": str(run.installation.root),
        "SENZING_TUNE_CLIENT": str(run.client),
    }
    # Cluster tests mostly wait, so there are more workers than cores.
    workers = f"--numprocesses={min(JOBS + 2, 8)}"
    left_out = [f"--deselect={test}" for test in NOT_FOR_SANITIZERS if run.sanitized]
    lines = QUICK_TESTS.read_text().splitlines() if run.quick else []
    chosen = [line for line in lines if line and not line.startswith("#")]
    return passes(
        sys.executable, "-m", "pytest", workers, *left_out, *chosen, *run.arguments, env=environment
    )


SUITES: dict[str, tuple[Callable[[Run, list[Path]], bool], str]] = {
    "unit": (unit, "test/unit/**/*.cpp"),
    "regress": (regress, "sql/*.sql"),
    "pgtap": (pgtap, "test/pgtap/*.sql"),
    "cluster": (cluster, "test/cluster/**/test_*.py"),
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pg", help="a version from 15 to 19; Debian's own by default")
    parser.add_argument("--suite", action="append", choices=SUITES, help="all by default")
    parser.add_argument("--accept", action="store_true", help="keep pg_regress's output")
    parser.add_argument("--sanitize", action="store_true", help="under ASan and UBSan")
    parser.add_argument("--quick", action="store_true", help="only some of the cluster tests")
    parser.add_argument("arguments", nargs="*", help="for the suite's own runner")
    options = parser.parse_args()
    suites = options.suite or list(SUITES)
    if options.arguments and len(suites) != 1:
        raise HarnessError(f"ARGS needs one SUITE: {', '.join(SUITES)}")

    summary = []
    failed = False
    with Run(options.pg, options.accept, options.sanitize, options.quick, options.arguments) as run:
        for name in suites:
            suite, pattern = SUITES[name]
            files = sorted(CHECKOUT.glob(pattern))
            if not files:
                summary.append(f"{name:8} skipped: it has no tests")
                continue
            print(f"\n== {name} ==", flush=True)
            start = time.monotonic()
            passed = suite(run, files)
            passed &= run.sanitizers_are_silent()
            failed |= not passed
            verdict = "passed" if passed else "FAILED"
            summary.append(f"{name:8} {verdict} in {time.monotonic() - start:.0f} s")
    print("", *summary, sep="\n")
    return int(failed)


if __name__ == "__main__":
    run_program(main)
