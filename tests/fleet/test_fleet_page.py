"""`report` on a database."""

import html

from centre import fleet, make_logs, rows
from support import iotide


def page_of(database, *flags):
    return iotide("report", database, "-o", "-", *flags).stdout


def test_the_page_has_trends_consumers_the_tree_and_every_cluster(year):
    page, clusters = page_of(year), fleet("cluster", year)["clusters"]
    for title in ("Bytes per week", "Users by bytes", "Cluster tree", "2,000 jobs"):
        assert title in page
    assert f"{fleet('top', year)['programs'][0]['name']} moved the most data" in page
    for cluster in clusters:
        assert cluster["traits"][0]["text"] in html.unescape(page)
    assert page.count("Access sizes, as shares") == page.count("Its median") == len(clusters)
    assert "Bytes per day" in page_of(year, "--since", "2025-12-01")
    assert "There are no jobs" in page_of(year, "--user", "nobody")


def test_few_jobs_and_odd_names(tmp_path):
    make_logs(tmp_path / "logs", 3)
    fleet("index", tmp_path / "db", tmp_path / "logs")
    rows(tmp_path / "db", "UPDATE jobs SET program = '</script><b>x', start_time = NULL")
    page = page_of(tmp_path / "db")
    assert "too few jobs" in page and "<b>x" not in page and "<b>x" in html.unescape(page)


def test_the_page_as_pdf(year, tmp_path):
    iotide("report", year, "--to", "pdf", cwd=tmp_path)
    assert (tmp_path / "year.pdf").read_bytes().startswith(b"%PDF")


def test_databases_and_logs_are_not_confused(year):
    assert "is a database, not one job" in iotide("summary", year, status=1).stderr
    assert "not for a fleet" in iotide("report", year, "--per-file", status=2).stderr
    log = rows(year, "SELECT log FROM jobs LIMIT 1")[0]["log"]
    assert "only for a fleet" in iotide("report", log, "--since", "7d", status=2).stderr
