"""The layer rule of docs/architecture.md."""

import re
from pathlib import Path
from typing import Iterator

# The layers whose headers each layer may include.
MAY_INCLUDE = {
    "core": {"core"},
    "db": {"db", "core"},
    "shim": {"shim"},
    "pg": {"pg", "db", "shim", "core"},
    "workers": {"workers", "pg", "db", "core"},
    "api": {"api", "pg", "db", "core"},
    "client": {"client", "db", "core"},
}
# These two run in the command as well.
_PORTABLE = {"core", "db"}

# A feature has a folder of this name in each layer and test suite that it needs.
FEATURES = {
    "brake", "diagnose", "forecast", "guard", "headroom", "host", "jobs", "load", "monitor",
    "prefetch", "preflight", "report", "schema", "settings", "swap",
}

_INCLUDE = re.compile(r'\s*#\s*include\s*([<"])([^>"]+)')
_NAMESPACE = re.compile(r"namespace (senzing_tune[\w:]*) \{")
_VERSION_TEST = re.compile(r'(?<!["/])\bPG_(MAJOR)?VERSION(?![" ]*")')  # not the file
_STANDARD_HEADER = re.compile(r"[a-z_]+")
_QUERY = re.compile(r"(\.|->)query\(|\brun_query\(")
# Our views call the library, so reading one from the library would be a cycle.
_OWN_OBJECT = re.compile(r"\b(FROM|JOIN)\s+senzing_tune\.(?!saved_state\b|prepared_load\b)")
_SESSION_FILES = {"query", "session"}


def violations(path: Path, text: str, server_headers: Path) -> Iterator[str]:
    """`path` is a C or C++ file under src/, from the checkout's root."""
    layer, *folders = path.parts[1:-1]
    if layer not in MAY_INCLUDE:
        yield f"{path}: is in none of the layers: {', '.join(MAY_INCLUDE)}"
        return
    if len(folders) > 1 or not FEATURES.issuperset(folders):
        yield f"{path}: is in the folder of no feature: {', '.join(sorted(FEATURES))}"
        return
    if path.suffix == (".cpp" if layer == "shim" else ".c"):
        yield f"{path}: the shim is C and the other layers are C++, so this file is not built"
    for number, line in enumerate(text.splitlines(), 1):
        include = _INCLUDE.match(line)
        if include:
            problem = _include_problem(layer, include[1], include[2], server_headers)
        else:
            problem = _code_problem(path, line.partition("//")[0])
        if problem:
            yield f"{path}:{number}: {problem}"


def misplaced_test(path: Path) -> str | None:
    """`path` is a file under test/cluster or test/unit."""
    folders = set(path.parts[2:-1]) - {"support", "client"}
    return None if FEATURES.issuperset(folders) else f"{path}: is in the folder of no feature"


def _code_problem(path: Path, code: str) -> str | None:
    layer = path.parts[1]
    namespace, expected = _NAMESPACE.match(code), "::".join(["senzing_tune", *path.parts[1:-1]])
    if namespace and namespace[1] != expected:
        return f"the namespace of this folder is {expected}"
    if layer != "shim" and _VERSION_TEST.search(code):
        return "only the shim may test PostgreSQL's version"
    if layer not in ("db", "client") and path.stem not in _SESSION_FILES and _QUERY.search(code):
        return "only db may run a query"
    if layer == "db" and _OWN_OBJECT.search(code):
        return "call the C++ observer, and not the extension's own view or function"
    return None


def _include_problem(layer: str, bracket: str, header: str, server_headers: Path) -> str | None:
    if ".." in Path(header).parts:
        return f"write {header} from src/"
    target = header.partition("/")[0]
    if target in MAY_INCLUDE:
        return None if target in MAY_INCLUDE[layer] else f"{layer} may not include {header}"
    if layer == "client" and header == "libpq-fe.h":
        return None
    if (server_headers / header).is_file():
        return None if layer == "shim" else f"only the shim may include PostgreSQL's {header}"
    if bracket == '"':
        # Another version of PostgreSQL may have a header that this one lacks.
        return None if layer == "shim" else f"write {header} from src/"
    if layer in _PORTABLE and not _STANDARD_HEADER.fullmatch(header):
        return f"{layer} may include only the C++ standard library, not {header}"
    return None
