"""`compress` reads regular files under the allowed folders, and nothing else."""

import os

import pytest

from tuckaway import TuckawayError
from tuckaway._adapters.mcp_server.files import AllowedFolders
from tuckaway._model.limits import MAX_BYTES
from tuckaway_cache import Store


@pytest.fixture
def folders(project, tmp_path):
    (project / "logs").mkdir()
    (project / "logs/api.log").write_text("inside")
    (tmp_path / "project-private").mkdir()
    (tmp_path / "project-private/api.log").write_text("outside")
    (project / "latest").symlink_to("logs/api.log")
    (project / "file-link").symlink_to(tmp_path / "project-private/api.log")
    (project / "folder-link").symlink_to(tmp_path / "project-private")
    (project / "loop").symlink_to("loop")
    os.mkfifo(project / "pipe")
    with open(project / "huge", "wb") as file:
        file.truncate(MAX_BYTES + 1)
    return AllowedFolders([project])


@pytest.mark.parametrize(
    "name",
    ["logs/api.log", " logs/api.log\r\n", "{project}/logs/api.log", "../project/logs/api.log", "latest"],
)
def test_a_file_inside_is_read(folders, project, name):
    assert folders.read(name.format(project=project)) == b"inside"


@pytest.mark.parametrize(
    "name",
    [
        "../project-private/api.log",
        "{project}-private/api.log",
        "logs/../../project-private/api.log",
        "file-link",
        "folder-link/api.log",
        "folder-link/../project-private/api.log",
        "../absent",
        "~/absent",
    ],
)
def test_a_path_that_leads_outside_is_refused_whether_or_not_it_exists(folders, project, name):
    with pytest.raises(TuckawayError, match="outside the folders"):
        folders.read(name.format(project=project))


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("absent", "No such file"),
        ("logs", "Is a directory"),
        ("pipe", "not a regular file"),
        ("huge", "over the limit of 256 MB"),
        ("loop", "symbolic links"),
        ("a\0b", "null"),
        ("x" * 5_000, "too long"),
    ],
    ids=lambda value: value[:12],
)
def test_what_cannot_be_read_is_explained(folders, name, cause):
    with pytest.raises(TuckawayError, match=cause):
        folders.read(name)


def test_a_link_that_appears_after_the_check_is_not_followed(folders, project, monkeypatch):
    locate = folders._locate

    def locate_then_swap(name):
        path = locate(name)
        (project / "logs").rename(project / "moved")
        (project / "folder-link").rename(project / "logs")
        return path

    monkeypatch.setattr(folders, "_locate", locate_then_swap)
    with pytest.raises(TuckawayError, match="Cannot read"):
        folders.read("logs/api.log")


def test_each_allowed_folder_counts_even_if_named_by_a_link(folders, project, tmp_path):
    both = AllowedFolders([project / "logs", project / "folder-link"])
    assert both.read("api.log") == b"inside"
    assert both.read(str(tmp_path / "project-private/api.log")) == b"outside"


def test_the_root_folder_is_not_shared_by_default(folders, project, monkeypatch):
    monkeypatch.chdir("/")
    with pytest.raises(TuckawayError, match="--allow"):
        AllowedFolders([]).read(str(project / "logs/api.log"))


def test_a_store_inside_an_allowed_folder_is_not_readable(project):
    Store(project / "store", namespace="tenant").put(b"payroll")
    files = list(project.rglob("cache.db*"))
    assert files
    for file in files:
        with pytest.raises(TuckawayError, match="part of a Tuckaway store"):
            AllowedFolders([project]).read(str(file))
