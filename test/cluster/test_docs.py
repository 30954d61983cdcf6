"""The manual's examples run, its links resolve, and its reference is complete.

Every ```sql block of a page runs, in order, each in a psql session of its own, as a superuser. A
page gets a new cluster with the preload and a database `senzing` with the stock v4 schema. The
extension is there unless the page creates it. The server is never restarted, since the profile
would then claim this machine's memory and huge pages.

A block that cannot run says why in its first line: -- Not run by the tests: <the reason>
"""

import re

import pytest

from docs_support import PAGES, examples, links, sections
from harness import CHECKOUT, incident

REFERENCE = CHECKOUT / "docs/reference.md"
EXEMPTION = re.compile(r"-- Not run by the tests: \S")
TAKES_EFFECT = {"sighup": "reload", "postmaster": "restart", "superuser": "`SET`"}

# The functions behind the views return the views' columns.
NAMES = r"""
    SELECT proname AS object,
           coalesce(proargnames, '{}')
           || ARRAY(SELECT attname::text FROM pg_attribute JOIN pg_type ON typrelid = attrelid
                    WHERE pg_type.oid = prorettype) AS parts
    FROM pg_proc WHERE pronamespace = 'senzing_tune'::regnamespace AND proname !~ '^read_'
    UNION ALL
    SELECT relname, ARRAY(SELECT attname::text FROM pg_attribute
                          WHERE attrelid = pg_class.oid AND attnum > 0)
    FROM pg_class WHERE relnamespace = 'senzing_tune'::regnamespace AND relkind IN ('r', 'v')
"""
SETTINGS = r"""
    SELECT split_part(name, '.', 2) AS name, current_setting(name) AS value, context, unit,
           coalesce(enumvals, ARRAY[min_val, max_val]) AS range
    FROM pg_settings WHERE name ~ '^senzing_tune\.'
"""


def runnable(page):
    return [block for block in examples(page.read_text()) if not EXEMPTION.match(block)]


def code_words(text):
    return set(re.findall(r"\w+", " ".join(re.findall(r"`([^`\n]+)`", text))))


def reference_row(name, section=""):
    """The cells of the row that has the name in its first cell, but not as an argument."""
    for line in sections(REFERENCE)[section].splitlines():
        cells = [cell.strip() for cell in line.split("|")[1:-1]]
        if cells and re.search(rf"`{name}[`(]", cells[0]):
            return cells
    pytest.fail(f"docs/reference.md has no row for {name}")


@pytest.mark.parametrize("page", filter(runnable, PAGES), ids=lambda page: page.name)
def test_the_sql_examples_run(make_cluster, page):
    blocks = runnable(page)
    datastore = incident.create_datastore(make_cluster(extension=False))
    if any("CREATE EXTENSION senzing_tune" in block for block in blocks):
        datastore.sql("DROP SCHEMA senzing_tune CASCADE")
    for block in blocks:
        print(block)
        datastore.psql(block)


def test_the_links_resolve():
    broken = [
        f"{page.name}: {target.name}#{anchor}"
        for page in [*PAGES, CHECKOUT / "bench/README.md", CHECKOUT / "test/README.md"]
        for target, anchor in links(page, page.read_text())
        if not target.exists() or (anchor and anchor not in sections(target))
    ]
    assert not broken, "\n".join(broken)


def test_the_readme_lists_every_page():
    readme, *pages = PAGES
    listed = {target for target, _ in links(readme, sections(readme)["documentation"])}
    assert [page.name for page in pages if page not in listed] == []


def test_the_reference_leads_to_every_argument_and_column(database):
    missing = {}
    for name, parts in database.sql(NAMES):
        row = " ".join(reference_row(name))
        linked = [sections(target)[anchor] for target, anchor in links(REFERENCE, row)]
        if absent := set(parts) - code_words("\n".join([row, *linked])):
            missing[name] = absent
    assert missing == {}


def test_the_reference_has_every_setting_as_the_server_does(make_cluster):
    cluster = make_cluster({"shared_preload_libraries": "senzing_tune"}, preload=False)
    settings = cluster.sql(SETTINGS)
    assert settings
    for setting in settings:
        _, default, limits, takes_effect, _ = reference_row(setting.name, "settings")
        assert default.strip("`") == (setting.value or "empty"), setting
        assert takes_effect == TAKES_EFFECT[setting.context]
        if not setting.unit:
            assert set(filter(None, setting.range)) <= set(re.findall(r"-?\w+", limits)), setting
