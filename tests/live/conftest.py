import pytest

from tests.support.world import World, running_plane


@pytest.fixture(scope="package")
def plane():
    with running_plane() as plane:
        yield plane


@pytest.fixture
def world(plane):
    with World(plane) as world:
        yield world
