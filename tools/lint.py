"""What `make lint` runs: every linter, on the whole checkout or on the given files and folders."""

import argparse
import os
import re
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Callable, Iterable

import layers
from harness import CHECKOUT, HarnessError
from harness.building import JOBS, configure_cmake, fetch_server
from harness.errors import run_program
from harness.paths import BUILD

C_FAMILY = (".c", ".cpp", ".h")


def find_files(paths: list[Path]) -> list[Path]:
    """Tracked and new files, from the checkout's root."""
    for path in paths:
        if not path.exists():
            raise HarnessError(f"{path} does not exist")
    listing = subprocess.check_output(
        ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *paths],
        text=True,
    )
    return sorted({Path(name) for name in listing.split("\0") if Path(name).is_file()})


def is_shell_script(file: Path) -> bool:
    with open(file, "rb") as content:
        return bool(re.match(rb"#!.*\b(ba)?sh\b", content.readline()))


def complaints(*command: str | Path) -> str:
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    return "" if result.returncode == 0 else result.stdout or f"{command[0]} failed\n"


def tool(*command: str) -> Callable[[list[Path]], str]:
    return lambda files: complaints(*command, *files)


def layer_rule(files: list[Path], pg_config: Path) -> str:
    headers = Path(subprocess.check_output([pg_config, "--includedir-server"], text=True).strip())
    return "".join(
        f"{violation}\n"
        for file in files
        for violation in layers.violations(file, file.read_text(), headers)
    )


def test_folders(files: list[Path]) -> str:
    return "".join(f"{problem}\n" for problem in map(layers.misplaced_test, files) if problem)


def joined(files: list[Path]) -> list[list[Path]]:
    """Most of clang-tidy's time goes on the standard headers, so it gets few, large units."""
    units: dict[object, list[Path]] = {}
    seen_in: Counter[Path] = Counter()
    for file in files:
        key: object = file
        if file.parts[0] == "src" and file.suffix == ".cpp":
            key = file.parts[1]
        elif file.parts[:2] == ("test", "unit"):
            # The tests of one folder share a namespace, and their private names can collide.
            key = seen_in[file.parent]
            seen_in[file.parent] += 1
        units.setdefault(key, []).append(file)
    return list(units.values())


def clang_tidy(files: list[Path], pg_config: Path) -> str:
    """Headers are checked through the sources that include them."""
    folder = BUILD / "lint"
    # clang cannot read GCC's precompiled headers.
    options = ["-DBUILD_CLIENT=ON", "-DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON"]
    configure_cmake(folder, f"-DPG_CONFIG={pg_config}", *options)

    def check(unit: list[Path]) -> str:
        others = [f"--extra-arg=-include{file.resolve()}" for file in unit[1:]]
        return complaints("clang-tidy", "--quiet", "-p", folder, *others, unit[0])

    with ThreadPoolExecutor(JOBS) as pool:
        return "".join(pool.map(check, joined(files)))


def with_suffix(files: Iterable[Path], *suffixes: str) -> list[Path]:
    return [file for file in files if file.suffix in suffixes]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pg", help="whose headers to use: 15 to 19, or Debian's by default")
    parser.add_argument("paths", nargs="*", type=Path)
    options = parser.parse_args()
    paths = [path.resolve() for path in options.paths]
    os.chdir(CHECKOUT)
    files = find_files(paths)
    python = with_suffix(files, ".py")

    linters: list[tuple[str, list[Path], Callable[[list[Path]], str]]] = [
        (
            "layers",
            [file for file in with_suffix(files, *C_FAMILY) if file.parts[0] == "src"],
            lambda chosen: layer_rule(chosen, fetch_server(options.pg)),
        ),
        (
            "test folders",
            [file for file in files if file.parts[:2] in (("test", "cluster"), ("test", "unit"))],
            test_folders,
        ),
        ("clang-format", with_suffix(files, *C_FAMILY), tool("clang-format", "-n", "--Werror")),
        ("shellcheck", list(filter(is_shell_script, files)), tool("shellcheck")),
        ("flake8", python, tool(sys.executable, "-m", "flake8")),
        (
            "mypy",
            [file for file in python if file.parts[0] != "test"],
            tool(sys.executable, "-m", "mypy"),
        ),
        (
            "clang-tidy",
            with_suffix(files, ".c", ".cpp"),
            lambda chosen: clang_tidy(chosen, fetch_server(options.pg)),
        ),
    ]
    failed = False
    for name, chosen, linter in linters:
        if chosen:
            start = time.monotonic()
            found = linter(chosen)
            failed |= bool(found)
            verdict = "FAILED" if found else "passed"
            seconds = time.monotonic() - start
            print(f"{found}{name:12} {verdict} in {seconds:.0f} s", flush=True)
    return int(failed)


if __name__ == "__main__":
    run_program(main)
