"""The frames of a stack trace from Python, Java, .NET or JavaScript, and which of them are the user's own."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

_FRAME = re.compile(
    r"""
      \s* File \ " (?P<python>.+) ",\ line\ (?P<python_line>\d+)
    | (?P<pytest> \S+\.py ) : (?P<pytest_line>\d+) : (?: \ in\ \S+ | \ [\w.]* )? \s*$
    | \s* at \ (?P<dotnet> [^\s(]+ ) \( .*? \) \ in \ (?P<dotnet_file>.+) :line\ (?P<dotnet_line>\d+)
    | \s* at \ (?: [\w.@-]*/+ )* (?P<java> [^\s(/]+ ) \( (?: (?P<java_file>[^():]+) : (?P<java_line>\d+) | .* ) \)
    | \s* (?: at | ❯ ) \ (?: .*? [ (] )?? (?P<script> [^\s(]+? ) : (?P<script_line>\d+) : \d+ \)? [\s{]*$
    | \s* at \ .* \( (?P<native> <anonymous> | native | index\ \d+ ) \) \s*$
    """,
    re.VERBOSE,
)
_LIBRARY_PATH = re.compile(
    r"site-packages|dist-packages|node_modules|[/\\]lib[/\\]python\d|[/\\]Lib[/\\]|^node:|^internal/|^<|^native|^index "
)
_LIBRARY_PACKAGES = (
    *("java.", "javax.", "jakarta.", "jdk.", "sun.", "com.sun.", "kotlin.", "kotlinx.", "scala.", "groovy."),
    *("org.junit.", "junit.", "org.testng.", "org.opentest4j.", "org.assertj.", "org.hamcrest.", "org.mockito."),
    *("org.apache.", "org.gradle.", "worker.org.gradle.", "org.codehaus.", "org.aspectj.", "org.spockframework."),
    *("org.springframework.", "org.openqa.", "org.awaitility.", "org.eclipse.", "org.hibernate.", "net.bytebuddy."),
    *("io.qameta.", "io.cucumber.", "io.restassured.", "io.netty.", "io.appium.", "okhttp3.", "okio.", "reactor."),
    *("com.codeborne.", "com.google.", "com.intellij.", "com.microsoft.playwright.", "com.fasterxml."),
    *("System.", "Microsoft.", "NUnit.", "Xunit.", "Allure.", "OpenQA.", "FluentAssertions.", "Shouldly."),
    *("TechTalk.", "Reqnroll.", "Castle.", "Moq.", "RestSharp.", "Newtonsoft.", "InvokeStub_"),
)
_LONGEST_FRAME = 600
MOST_LINES = 2000


class Frame(NamedTuple):
    place: str
    """Its file's name and its line, or else its method."""
    is_own: bool
    is_python: bool
    """Python lists the innermost frame last, and puts a line of source under each."""
    path: str
    """The file's path, as far as the frame gives it. In Java, the package stands for the folders."""
    line: int


def frame_in(line: str, test_name: str = "") -> Frame | None:
    """Return the frame that a line names. Code in the test's own package never counts as a library."""
    frame, package = _frame_and_package_in(line) if len(line) < _LONGEST_FRAME else (None, "")
    if frame and package and test_name.startswith(f"{package}."):
        return frame._replace(is_own=True)
    return frame


@lru_cache(2**14)  # traces share most of their lines
def _frame_and_package_in(line: str) -> tuple[Frame | None, str]:
    """Return the frame and, if it looks like one of a library of Java's or .NET's, its package."""
    match = _FRAME.match(line)
    if not match:
        return None, ""
    found = {name: text for name, text in match.groupdict().items() if text}
    number = next((text for name, text in found.items() if name.endswith("_line")), "")
    if method := found.get("java") or found.get("dotnet"):
        is_own = not method.startswith(_LIBRARY_PACKAGES)
        package = "" if is_own else ".".join(method.split(".")[:3])
        file = found.get("java_file") or found.get("dotnet_file")
        if not file:
            return Frame(".".join(method.split(".")[-2:]), is_own, False, "", 0), package
        path = "/".join([*method.split(".")[:-2], file]) if "java" in found else file
        return Frame(f"{_base_name(file)}:{number}", is_own, False, path, int(number)), package
    path = found.get("python") or found.get("pytest") or found.get("script") or found["native"]
    is_python = "python" in found or "pytest" in found
    is_own = not _LIBRARY_PATH.search(path)
    return Frame(f"{_base_name(path)}:{number}", is_own, is_python, path, int(number or 0)), ""


def frames_in(trace: str, test_name: str = "") -> Iterator[Frame]:
    for line in trace.splitlines()[:MOST_LINES]:
        if frame := frame_in(line, test_name):
            yield frame


def own_frames_in(trace: str, test_name: str = "") -> Iterator[Frame]:
    """Yield the user's frames, the innermost first."""
    of_python = []
    for frame in frames_in(trace, test_name):
        if frame.is_own and frame.is_python:
            of_python.append(frame)
        elif frame.is_own:
            yield frame
    yield from reversed(of_python)


def top_frame(trace: str, test_name: str = "") -> str:
    """Return the place of the user's innermost frame, or an empty string."""
    return next((frame.place for frame in own_frames_in(trace, test_name)), "")


def _base_name(path: str) -> str:
    return re.split(r"[/\\]", path)[-1]
