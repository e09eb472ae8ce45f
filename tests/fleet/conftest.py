import pytest
from centre import fleet, make_logs


@pytest.fixture(scope="session")
def year(tmp_path_factory):
    """A database of 2,000 made-up jobs, which no test may change."""
    folder = tmp_path_factory.mktemp("year")
    make_logs(folder / "logs", 2000)
    fleet("index", folder / "year.db", folder / "logs")
    return folder / "year.db"
