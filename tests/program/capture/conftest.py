"""Programs are built for their folder, so these tests share one and build each once."""

import pytest


@pytest.fixture(scope="module")
def shared_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("program")


@pytest.fixture(autouse=True)
def own_folder(shared_folder, monkeypatch):
    monkeypatch.chdir(shared_folder)
