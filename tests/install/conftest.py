import pytest
from installing import install


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    """The build under test, installed and then moved."""
    return install(tmp_path_factory.mktemp("installed") / "prefix")
