import os

import pytest

pytest.register_assert_rewrite("gateway", "spark_job")

from gateway import run  # noqa: E402


def pytest_collection_modifyitems(items):
    """Two files' jobs add to the log folder, and what an outage stops stays down. So those tests come last."""
    order = {"test_follow.py": 1, "test_spark.py": 1, "test_outages.py": 2}
    items.sort(key=lambda item: order.get(item.path.name, 0))


@pytest.fixture(scope="session")
def downloaded(tmp_path_factory):
    """The cluster's log folder, as Hadoop's own client reads it."""
    folder = tmp_path_factory.mktemp("downloaded")
    run("hadoop", "fs", "-get", "/app-logs", folder)
    return folder / "app-logs"


@pytest.fixture(scope="session")
def local(downloaded):
    """Finds an application's folder in that copy."""

    def find(application):
        (folder,) = downloaded.rglob(application)
        return folder

    return find


@pytest.fixture(scope="session")
def failed_dump():
    return run("yarn", "logs", "-applicationId", os.environ["FAILED"]).stdout
