"""A pipe takes anything that a file could hold."""

import bz2
import gzip
import json
import lzma
import os
import shlex
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import psutil
import pytest

from allure_tui.formats import archives, dump
from allure_tui.formats.registry import FORMATS
from allure_tui.inputs import pipes
from tests.support.commands import call, refusal
from tests.support.inputs import JUNIT, gate, make, pack, pipe_of
from tests.support.polluted import PYTEST
from tests.support.reports import dump_files, dumped, feature, report, scenario
from tests.support.results import false_red, result, write
from tests.support.terminal import COMMAND, Terminal

RECORDED = sorted((Path(__file__).parents[1] / "formats/recorded").iterdir())
PROGRAM = shlex.join(COMMAND)


@pytest.fixture(autouse=True)
def scratch(own_surroundings, monkeypatch, tmp_path_factory):
    """The folder of temporary files, in which nothing may be left."""
    folder = tmp_path_factory.mktemp("scratch")
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.setenv("TMPDIR", str(folder))
    yield folder
    assert list(folder.iterdir()) == []


def piped(data, *more):
    return call("gate --json --max-failures 0 -", *more, stdin=data)


def packed(kind, folder="results"):
    return Path(shutil.make_archive("artefact", kind, folder)).read_bytes()


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar", "bztar", "xztar"])
def test_an_archive_answers_as_its_folder_does(kind):
    write(*false_red())
    assert call("summary --json -", stdin=packed(kind)).out.replace("stdin", "results") == (
        call("summary --json results").out
    )


@pytest.mark.parametrize("file", RECORDED, ids=lambda file: file.name)
def test_a_report_answers_as_its_file_does(file):
    named = call("summary --json", file)
    ended = call("summary --json -", stdin=file.read_bytes())
    assert ended.code == named.code
    if named.code == 0:
        assert ended.json["tests"] == json.loads(named.out.replace(str(file), "stdin"))["tests"]


def test_every_format_of_reports_claims_a_name_that_a_pipe_offers():
    of_one_file = [each for each in FORMATS if not each.is_written_once and each is not dump.FORMAT]
    assert all(any(map(each.claims, pipes.REPORT_NAMES)) for each in of_one_file)


@pytest.mark.parametrize("compress", [bytes, gzip.compress, bz2.compress, lzma.compress])
@pytest.mark.parametrize(
    "data", [JUNIT.encode(), JUNIT.encode("utf-16"), json.dumps([feature(scenario(status="failed"))]).encode()]
)
def test_a_report_may_be_compressed(data, compress):
    ended = piped(compress(data))
    assert (ended.code, ended.json["rules"][0]["files"]) == (1, ["stdin"])


def test_a_dump():
    for name, content in dump_files(dumped("pay", "failed", 1)).items():
        make(f"dump/{name}", content)
    assert piped(packed("zip", "dump")).code == 1


def test_a_named_pipe_and_a_descriptor_are_read_beside_a_folder():
    os.mkfifo("shard.zip")
    with subprocess.Popen(["cp", report("a.xml", "!pay"), "shard.zip"]), pipe_of(make("b.xml", JUNIT)) as descriptor:
        ended = gate(write(result()), "shard.zip", descriptor)
    assert (ended.code, sorted(ended.json["rules"][0]["files"])) == (1, [descriptor, "shard.zip"])


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar", "bztar", "xztar", "report", "compressed report"])
def test_a_stream_that_is_cut_off_never_passes(kind, scratch):
    pack("results/a.zip", write(result("cart"), result("pay")))
    text = Path(report("j.xml", "cart", "pay")).read_bytes().strip()
    whole = {"report": text, "compressed report": gzip.compress(text)}.get(kind) or packed(kind)
    assert piped(whole).code == 0
    end = len(whole.rstrip(b"\0"))
    for length in {*range(0, end, end // 25), end - 1}:
        ended = piped(whole[:length])
        assert ended.code in (2, 3)
        assert str(scratch) not in ended.out + ended.err


def test_a_zip_that_is_cut_off_is_not_taken_for_a_zip_inside_it():
    whole = Path(pack("all.zip", pack("a.zip", write(result())), report("j.xml", "!pay"))).read_bytes()
    assert "stdin cannot be unpacked: it is cut short" in piped(whole[: whole.index(b"j.xml")]).err


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"", "stdin is empty. Did the command that writes to it fail?"),
        (b"<html>404</html>", "stdin brought 16 B, which is neither"),
        (json.dumps(result()).encode(), "To send a folder, use tar."),
        (b"<testng-results/>", "stdin is TestNG XML"),
        (b"7z\xbc\xaf\x27\x1c", "stdin is packed with 7z"),
    ],
)
def test_what_gives_no_results_is_refused_even_beside_results(data, words):
    for others in ([], [write(result())]):
        ended = piped(data, *others)
        assert ended.code == 2
        assert words in ended.err


def test_a_pipe_with_no_tests_is_an_empty_input():
    write(result())
    for data in (Path(report("j.xml")).read_bytes(), Path(pack("logs.tar", make("run.log"))).read_bytes()):
        assert piped(data, "results").findings["empty-input"]["files"] == ["stdin"]
        assert piped(data).code == 2
    assert piped(b"", "results", "--allow-empty").code == 0


def test_the_limits(monkeypatch):
    monkeypatch.setattr(pipes, "MAX_BYTES", len(JUNIT))
    assert piped(JUNIT).code == 1
    assert "stdin is refused: it brings more than the limit" in piped(JUNIT + "\n").err
    monkeypatch.setattr(archives, "MAX_BYTES", 1000)
    assert "stdin is refused: it unpacks to more than" in piped(gzip.compress(b" " * 1001)).err


def test_a_test_command_cannot_follow_a_pipe():
    assert "stdin brings a finished run" in refusal("gate - --max-failures 0 -- touch ran")
    assert not Path("ran").exists()


def test_earlier_runs_cannot_come_through_a_pipe():
    assert "--past cannot read a pipe" in refusal("summary --past -", write(result()))


def test_bisect_takes_its_run_from_a_pipe(polluted):
    ended = call("bisect --json test_total - --", *PYTEST, stdin=packed("gztar"))
    assert [test["name"] for test in ended.json["polluters"]] == ["test_add[a::b [x]]"]


def in_a_shell(script):
    return Terminal(script, command=["bash", "-c"])


@pytest.mark.parametrize("script", ["tar cz results | {} -", "{} <(tar cz results)", "{} /dev/stdin < results.zip"])
def test_the_explorer_reads_its_keys_from_the_terminal(script):
    pack("results.zip", write(result("cart"), result("pay", "failed", message="card declined")))
    with in_a_shell(script.format(PROGRAM)) as terminal:
        terminal.wait_for("card declined")
        terminal.send("/nothing-like-it\r")
        terminal.wait_for("No test matches")
        terminal.send("q")
        assert terminal.exit_code() == 0


def test_the_sender_may_ask_for_a_password_and_then_progress_shows():
    write(result("pay", "failed", message="card declined"))
    make("results/a-attachment.txt", "x" * 3_000_000)
    sender = "read -p Password: < /dev/tty; tar c results; read < /dev/tty"
    with in_a_shell(f"({sender}) | {PROGRAM} -") as terminal:
        terminal.wait_for(lambda text: any(Path(tempfile.tempdir).iterdir()) and "Password:" in text)
        terminal.drain()
        assert terminal.written == b"Password:"
        terminal.send("secret\r")
        terminal.wait_for("Receiving stdin 3.0 MB")
        terminal.send("\r")
        terminal.wait_for("card declined")
        terminal.send("q")
        assert terminal.exit_code() == 0


@pytest.mark.parametrize("command", ["explore", "summary"])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_while_it_arrives_leaves_nothing_behind(command, number):
    with in_a_shell(f"exec {PROGRAM} {command} <(echo start; read < /dev/tty)") as terminal:
        terminal.wait_for("Receiving")
        psutil.Process(terminal.child.pid).send_signal(number)
        assert terminal.exit_code() == 128 + number
        assert not terminal.screen.cursor.hidden


@pytest.mark.parametrize("command", ["explore", "summary"])
def test_a_terminal_is_not_waited_for(command):
    with Terminal(command, "-", size=(120, 24)) as terminal:
        assert terminal.exit_code() == 2
        assert "stdin is a terminal. Pipe the results in" in terminal.text
