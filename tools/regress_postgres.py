"""What `make test-postgres` runs: PostgreSQL's own regression suite, prefetching for all tables."""

import shutil
import subprocess
from pathlib import Path

from harness import Cluster, private_installation
from harness.building import fetch_server
from harness.errors import run_program
from harness.paths import BUILD

SETTINGS = {
    "senzing_tune.prefetch": "all",
    "senzing_tune.debug_prefetch_backs_off": False,
    "senzing_tune.guard": "off",
    "max_prepared_transactions": 2,
}


def main() -> int:
    pg_config = fetch_server("regress")
    source = pg_config.parents[5] / "suite"
    headers = subprocess.check_output([pg_config, "--includedir-server"], text=True).strip()
    with (
        private_installation("regress") as installation,
        Cluster(installation, SETTINGS) as cluster,
    ):
        # The server itself reads and writes files there.
        suite = installation.make_folder("regress") / "suite"
        shutil.copytree(source, suite)
        libraries = Path(installation.pg_config("--pkglibdir"))
        subprocess.run(
            ["cc", "-shared", "-fPIC", "-D_GNU_SOURCE", "-o", suite / "regress.so",
             "-I", headers, suite / "regress.c"],
            check=True,
        )
        for helper in ("autoinc.so", "refint.so"):
            shutil.copy(libraries / helper, suite)
        for path in [suite, *suite.rglob("*")]:
            installation.give_to_server_user(path)
        options = installation.as_server_user()
        options.update(cwd=suite, env=cluster.client_environment())
        status: int = subprocess.run(
            [libraries / "pgxs/src/test/regress/pg_regress", f"--bindir={installation.bindir}",
             f"--dlpath={suite}", "--schedule=parallel_schedule"],
            **options,
        ).returncode
        if (suite / "regression.diffs").exists():
            print("The differences are in", shutil.copy(suite / "regression.diffs", BUILD))
        return status


if __name__ == "__main__":
    run_program(main)
