import shutil
import tarfile
import tempfile
import zipfile
from pathlib import Path

import pytest

from allure_tui.results import archive
from tests.support.commands import call, counts, refusal
from tests.support.results import false_red, result, write

FORMATS = ["zip", "gztar"]


@pytest.fixture(autouse=True)
def nothing_is_left_behind(monkeypatch, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    yield
    assert list(scratch.iterdir()) == []


def packed(folder, kind):
    return Path(shutil.make_archive("artefact", kind, folder)).name


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize("command", ["summary", "explain"])
def test_an_archive_answers_as_its_directory_does(kind, command):
    name = packed(write(*false_red()), kind)
    assert call(f"{command} --json", name).out.replace(name, "results") == call(f"{command} --json results").out


@pytest.mark.parametrize("kind", FORMATS)
def test_shards_in_nested_folders_are_one_run(kind):
    write(result(status="failed"), folder="top/shard-1/allure-results")
    write(result(at=1), result("test_b"), folder="top/shard-2")
    assert counts(packed("top", kind)) == {"passed": 2}


@pytest.mark.parametrize("kind", FORMATS)
def test_a_cut_off_archive_is_refused(kind):
    path = Path(packed(write(*false_red()), kind))
    path.write_bytes(path.read_bytes()[:-30])
    assert f"{path} cannot be unpacked" in refusal("summary", path)


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize(("limit", "words"), [("MAX_ENTRIES", "3 entries"), ("MAX_BYTES", "more than 3 B")])
def test_an_archive_past_a_limit_is_refused(monkeypatch, kind, limit, words):
    monkeypatch.setattr(archive, limit, 3)
    assert words in refusal("summary", packed(write(*false_red()), kind))


def test_entries_that_lead_out_are_named_and_never_unpacked():
    good = write(result()) / "00001-result.json"
    with zipfile.ZipFile("a.zip", "w") as packing:
        packing.write(good)
        packing.writestr("../../escaped-result.json", "{}")
    Path("link-result.json").symlink_to(good.absolute())
    with tarfile.open("a.tar.gz", "w:gz") as packing:
        packing.add(good)
        packing.add("link-result.json")
    for name, entry in (("a.zip", "../../escaped-result.json"), ("a.tar.gz", "link-result.json")):
        ended = call("gate --json --max-failures 0", name)
        assert (ended.code, ended.findings["unreadable-file"]["files"]) == (3, [f"{name}/{entry}"])
    assert not Path("escaped-result.json").exists()


def test_an_archive_in_an_archive_is_named():
    shutil.make_archive("artefact/inner", "gztar", write(result()))
    assert "the archive inner.tar.gz" in refusal("summary", shutil.make_archive("outer", "zip", "artefact"))
