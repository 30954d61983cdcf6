"""Following an action to the letter, as the role that it names."""

import re
import shlex

from client_support import tune

_ASKS = re.compile(r'[Aa]sk (?:role "(.+?)" or )?a superuser to run')


def runner_of(action, reader, superuser):
    asks = _ASKS.search(action)
    return (asks[1] or superuser) if asks else reader


def steps_of(action):
    """The command lines and the SQL. An action in words alone has neither."""
    words, lead_in, sql = action.rpartition("un: ")
    if not lead_in and action.endswith("."):
        words, sql = action, ""
    told = re.search(r"[Rr]un (`.*`)", words)
    return re.findall(r"`senzing-tune (.*?)`", told[1]) if told else [], sql


def follow(database, action, reader, **where):
    """`database` is a superuser's."""
    runner = database.database(where.get("dbname"), runner_of(action, reader, database.user))
    commands, sql = steps_of(action)
    assert commands or sql, action
    for command in commands:
        words = shlex.split(command)
        needs_room = words[0] in ("swap", "rebuild") and "--free-disk" in action
        exits = None if words[0] == "apply" else 0
        tune(runner, *words, *["--free-disk=10GB"] * needs_room, exits=exits)
    if sql:
        runner.psql(sql)
