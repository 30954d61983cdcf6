"""What the tests of starting on a running server, and of a whole load, share."""

from guard_support import status

from harness import wait_for

QUICK = {"senzing_tune.naptime": "100ms"}
START = "SELECT senzing_tune.start_guard(persist => false)"
START_BY_LOAD = "SET senzing_tune.start = on; LOAD 'senzing_tune'"
STOP = "SELECT senzing_tune.stop_guard()"
STANDING = ["launcher", "rescue", "small"]
MACHINE = "memory => '1GB', connections => 20"


def messages(database, statement, parameters=None):
    """All that the statement says, with its details and hints."""
    said = []

    def note(message):
        parts = [message.message_primary, message.message_detail, message.message_hint]
        said.append(f"{message.severity}: " + " ".join(filter(None, parts)))

    with database.connect() as session:
        session.add_notice_handler(note)
        session.execute(statement, parameters)
    return "\n".join(said)


def guard_processes(cluster):
    """By their titles, since an idle lane is in no view."""
    with open(f"/proc/{cluster.pid}/task/{cluster.pid}/children") as children:
        pids = children.read().split()
    titles = []
    for pid in pids:
        try:
            with open(f"/proc/{pid}/cmdline") as title:
                titles.append(title.read())
        except OSError:
            pass
    return sorted(title.split()[2] for title in titles if ": senzing_tune" in title)


def wait_for_processes(cluster, expected):
    wait_for(lambda: guard_processes(cluster) == expected, show=lambda: guard_processes(cluster))


def wait_until_guarded(cluster):
    wait_for(lambda: cluster.value("SELECT senzing_tune.is_started()") and status(cluster).running)


def configured(cluster, name):
    query = "SELECT setting FROM pg_file_settings WHERE name = %s ORDER BY seqno DESC"
    return cluster.value(query, [name])
