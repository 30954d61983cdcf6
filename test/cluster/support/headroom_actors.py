"""Who does the work: the extension, the command, or on a stock server nobody but autovacuum."""

import signal
import subprocess
import tempfile
from contextlib import ExitStack

from client_support import OWNER, Running, command, environment, node_of
from start_support import MACHINE

from harness import wait_for


class Stock(ExitStack):
    has_library = False

    def __init__(self, cluster, work, hazard, naptime):
        super().__init__()
        self.cluster, self.work, self.hazard, self.naptime = cluster, work, hazard, naptime
        self.program = None
        self._has_run_again = False

    def settings(self):
        return {}

    def start(self):
        pass

    def after_lifting(self):
        pass

    def keep_going(self):
        """A person whose call was turned away repeats it, once, when the trouble is over."""
        if self.program and self.program.process.poll() is not None and not self._has_run_again:
            self._check_that_it_may_run_again()
            self._has_run_again = True
            self.start()

    def _check_that_it_may_run_again(self):
        raise NotImplementedError

    def _run(self, words, variables):
        log = self.enter_context(tempfile.TemporaryFile())
        process = subprocess.Popen(words, stdout=log, stderr=log, env=variables)
        self.program = program = Running(process, log)
        self.callback(lambda: print(program.log()))
        self.callback(process.wait)
        self.callback(process.kill)


class Extension(Stock):
    has_library = True

    def settings(self):
        own = {"naptime": self.naptime, **self.work.guard, "guard": "off"}
        return {f"senzing_tune.{name}": value for name, value in own.items()}

    def apply_profile(self):
        self.cluster.sql(f"SELECT * FROM senzing_tune.apply_settings('durable', {MACHINE})")

    def start(self):
        self.cluster.set(guard=self.work.guard.get("guard", "on"))
        if self.work.statement:
            psql = [self.cluster.installation.bindir / "psql", "-Xc", self.work.statement]
            self._run(psql, self.cluster.client_environment())

    def log(self):
        return self.cluster.log()

    def _check_that_it_may_run_again(self):
        jobs = self.cluster.sql("TABLE senzing_tune.jobs")
        assert all(job.state == "done" for job in jobs), "a job that has started must end by itself"


class Command(Stock):
    """It runs as the tables' owner, and is told the truth about the free space."""

    is_told_free_space = True

    @property
    def database(self):
        return self.cluster.database(user=OWNER)

    def apply_profile(self):
        machine = ["--memory=1GB", "--cpus=2", "--connections=20", "--disk=20GB"]
        rows = node_of(self.database, "settings", *machine)["settings"]
        self.cluster.configure({row["name"]: row["value"] for row in rows})

    def start(self):
        words = [self.work.subcommand]
        if self.work.subcommand == "guard":
            options = {"naptime": self.naptime, **self.work.guard}
            words += [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
        if self.is_told_free_space:
            words.append(f"--free-disk={self.hazard.free_megabytes}MB")
        self._run(command(self.database, *words), environment())
        if self.work.subcommand == "guard":
            wait_for(lambda: self.program.process.poll() is not None or "guarding" in self.log())
            assert "notice: guarding" in self.log()

    def after_lifting(self):
        """It cannot see that a volume has grown, so it is started again with the new figure."""
        assert "invalid value" not in self.log()
        if self.hazard.volume:
            self.program.end(signal.SIGINT)
            self.start()

    def log(self):
        return self.program.log()

    def _check_that_it_may_run_again(self):
        assert self.work.subcommand != "guard", f"the guard has exited:\n{self.log()}"
