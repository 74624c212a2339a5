import gzip
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

import pytest

from allure_tui.formats import archives
from allure_tui.inputs import archive
from tests.support.commands import call, counts, refusal
from tests.support.inputs import JUNIT, gate, make, pack
from tests.support.reports import dump_files, dumped
from tests.support.results import false_red, result, write

FORMATS = ["zip", "tar", "gztar", "bztar", "xztar"]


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
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 3])
    assert f"{path} cannot be unpacked" in refusal("summary", path)


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize(("limit", "words"), [("MAX_ENTRIES", "3 entries"), ("MAX_BYTES", "more than 3 B")])
def test_an_archive_past_a_limit_is_refused(monkeypatch, kind, limit, words):
    monkeypatch.setattr(archives, limit, 3)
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


@pytest.mark.parametrize("name", ["a.tgz", "a.tbz2", "a.txz", "a.TAR", "a.tar.lzma"])
def test_a_tar_is_read_whatever_its_name_says_of_its_compression(name):
    Path(packed(write(result()), "xztar")).rename(name)
    assert counts(name) == {"passed": 1}


@pytest.mark.parametrize("kind", ["gztar", "bztar", "xztar"])
def test_a_tar_that_lacks_only_its_checksum_is_refused(kind):
    path = Path(packed(write(*false_red()), kind))
    path.write_bytes(path.read_bytes()[:-4])
    assert "cannot be unpacked" in refusal("summary", path)


@pytest.mark.parametrize("compress", [bytes, gzip.compress])
def test_a_tar_is_refused_wherever_it_is_cut(compress):
    whole = Path(packed(write(result("a"), result("b", "failed")), "tar")).read_bytes()
    for length in range(0, len(whole.rstrip(b"\0")) + tarfile.BLOCKSIZE, tarfile.BLOCKSIZE // 2):
        Path("cut.tar").write_bytes(compress(whole[:length]))
        assert "cut.tar cannot be unpacked" in refusal("summary cut.tar")


@pytest.mark.parametrize("outer", ["all.zip", "all.tar"])
@pytest.mark.parametrize("inner", ["bad.zip", "bad.tar"])
def test_an_archive_in_an_archive_is_judged(outer, inner):
    pack(inner, write(result("pay", "failed"), folder="bad"))
    ended = gate(pack(outer, write(result()), inner))
    assert (ended.code, ended.json["rules"][0]["files"]) == (1, [f"{outer}/{inner}/bad/00001-result.json"])


def test_an_archive_that_lies_too_deep_is_named():
    name = pack("1.zip", write(result("pay", "failed"), folder="bad"))
    for depth in range(2, archive.MAX_DEPTH + 1):
        name = pack(f"{depth}.zip", name)
    assert gate(name).code == 1
    ended = gate(pack("all.zip", write(result()), name), "--allow-empty")
    assert (ended.code, ended.findings["unreadable-file"]["files"]) == (3, ["all.zip/4.zip/3.zip/2.zip/1.zip"])


def test_the_limits_hold_for_all_the_archives_together(monkeypatch):
    shards = [pack(f"{shard}.zip", write(result(), result("b"), folder=shard)) for shard in "ab"]
    monkeypatch.setattr(archives, "MAX_ENTRIES", 5)
    assert gate(*shards).code == 0
    assert "all.zip is refused" in refusal("summary", pack("all.zip", *shards))


@pytest.mark.parametrize("name", ["shard.zip", "shard.tar.gz", "shard.7z"])
def test_an_inner_archive_that_cannot_be_opened_is_named(name):
    pack("all.zip", write(result()), make(name, "damaged"))
    ended = gate("all.zip")
    assert (ended.code, ended.findings["unreadable-file"]["files"]) == (3, [f"all.zip/{name}"])
    assert gate("all.zip", "--allow-unreadable").code == 0


@pytest.mark.parametrize("arguments", [["all.zip"], ["results"], ["results", "results/leg.zip"]])
@pytest.mark.parametrize(("name", "text", "code"), [("junit.xml.gz", JUNIT, 3), ("coverage.xml.gz", "<coverage/>", 0)])
def test_a_compressed_report_in_an_archive_is_not_passed_over(arguments, name, text, code):
    Path(name).write_bytes(gzip.compress(text.encode()))
    pack("all.zip", write(result()), name)
    pack("results/leg.zip", name, *([write(result("b"), folder="leg")] if len(arguments) > 1 else []))
    assert gate(*arguments).code == code


def test_attachments_and_archives_of_other_things_are_no_results():
    write(result())
    pack("results/a-attachment.zip", write(result("pay", "failed"), folder="bad"))
    others = [make("traces/trace.zip", "damaged"), make("__MACOSX/._logs.zip"), pack("logs.tar", make("log.txt"))]
    for arguments in ([pack("all.zip", "results", *others)], ["results/**"]):
        ended = gate(*arguments)
        assert (ended.code, ended.findings, ended.err) == (0, {}, "")


def test_reports_are_read_wherever_they_lie():
    junit = make("reports/TEST-x.xml", JUNIT)
    ended = gate(pack("all.zip", write(result()), junit, make("module/pom.xml", "<project/>")))
    assert (ended.code, ended.json["rules"][0]["files"]) == (1, [f"all.zip/{junit}"])


@pytest.mark.parametrize("argument", ["dump.zip", "all.tar", "dump", "d*p", "dump/*"])
def test_a_dump_is_read_packed_or_not(argument):
    for name, content in dump_files(dumped("pay", "failed", 1)).items():
        make(f"dump/{name}", content)
    pack("all.tar", shutil.make_archive("dump", "zip", "dump").rpartition("/")[2])
    assert gate(write(result()), argument).json["rules"][0]["actual"] == 1


def test_a_quit_signal_leaves_nothing_unpacked():
    Path("tmp").mkdir()
    script = "import os, signal, time; os.kill(os.getppid(), signal.SIGQUIT); time.sleep(30)"
    ours = [sys.executable, "-m", "allure_tui", "gate", pack("all.zip", write(result())), "--max-failures=0", "--"]
    environment = os.environ | {"TMPDIR": os.path.abspath("tmp")}
    ended = subprocess.run([*ours, sys.executable, "-c", script], env=environment, capture_output=True, check=False)
    assert (ended.returncode, os.listdir("tmp")) == (131, [])
