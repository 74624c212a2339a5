"""JUnit XML: a file of suites of test cases, with no start for any of them. `writers.py` has each runner's habits."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from operator import attrgetter

from allure_tui.formats import junit_case
from allure_tui.formats.building import (
    Budget,
    describe_error,
    header_problem,
    milliseconds_of,
    raw_pairs,
    set_apart,
    start_of,
    total_of,
)
from allure_tui.formats.format import Contents, Format, KeyOf, allure3_takes_for_xml, may_be_a_report
from allure_tui.formats.junit_case import AFTER_A_FAILURE, BEFORE_A_PASS, OUTPUTS, CasePlace, pattern_like
from allure_tui.formats.junit_repeats import Case, Suite, sort_out
from allure_tui.formats.writers import writer_of
from allure_tui.formats.xml_stream import Element, XmlFile, holds_records, start_tag_of
from allure_tui.model.attempt import (
    BORROWED_MESSAGE,
    FAILS_AS_FLAKY,
    IN_A_REPORT,
    NEVER_RAN,
    Attempt,
    Identity,
    Origin,
    Status,
    Variant,
    key_of_case,
    pack_identity,
)
from allure_tui.model.errors import Unreadable
from allure_tui.model.losses import Loss, loss_of, misread, status_in_allure
from allure_tui.model.telling import is_useless

_BAZEL_ATTEMPTS = "test_attempts"
_ROOTS = ("testsuite", "testsuites")
_PATHS_THAT_ALLURE_READS = (["testsuite"], ["testsuites", "testsuite"])
_OF_THE_SYSTEM = ("os.name", "os.arch", "java.specification.version", "go.version")


def _holds_tests(path: str) -> bool:
    if holds_records(path, _ROOTS, ("testcase", "error", "failure")):
        return True
    try:
        return _read(path) not in (None, Contents([]))  # its header may count a failure
    except Unreadable:
        return True


def _read(path: str, key_of: KeyOf | None = None) -> Contents | None:
    """Read a report. `key_of` is not used, since every dialect makes the same key from a class and a name."""
    if XmlFile(path).root_tag() not in _ROOTS:
        return None
    try:
        return _Reading(path).contents(skims=True)
    except Unreadable:  # only the parser, if it sees all, can say in which line
        return _Reading(path).contents(skims=False)


FORMAT = Format(
    claims=lambda name: may_be_a_report(name, ".xml"),
    hallmark=start_tag_of(*_ROOTS),
    read=_read,
    read_detail=junit_case.read_detail,
    holds_tests=_holds_tests,
    allure3_claims=allure3_takes_for_xml,
)


class _Reading:
    """One pass over a report."""

    start = b"<testcase"

    def __init__(self, path: str) -> None:
        self._document = XmlFile(path, junit_case.TEXTS, records=("testcase", "testsuite"))
        self._budget = Budget()
        self._suites: dict[int, Suite] = {}
        """The suites, by their offsets in the file."""
        self._lasts: list[Attempt] = []
        """The last attempt of each test case."""
        self._suite_of_each: list[Suite] = []
        self._cases: dict[Attempt, Case] = {}
        """Each test case that has several attempts, by the last of them."""
        self._passes: re.Pattern[str] | None = None
        self._dropped_by_allure: set[Suite | None] = set()
        """The suites that Allure drops. None stands for the whole file."""
        self._has_failed_in: set[Suite] = set()
        self._is_of_bazel = _has_attempts_beside_it(path)
        self._has_particulars = False
        self._failures_counted = 0
        self._failures_shown = 0

    def contents(self, skims: bool) -> Contents:
        for element, ancestors in self._document.records(self if skims else None):
            if element.tag == "testcase":
                self._add_case(element, self._suite_of(ancestors))
            else:
                self._close_suite(element, ancestors)
        root = self._document.root
        assert root
        if root.tag == "testsuites":
            self._close_suite(root, ())
        self._note_what_allure_drops()
        attempts = self._in_order()
        self._finish_as_the_writers_mean(attempts)
        counted = max(self._failures_counted, total_of(root.attributes, "failures", "errors"))
        return Contents(attempts, header_problem(counted, self._failures_shown))

    def skim(self, text: str, position: int, offset: int, ancestors: list[Element]) -> int:
        """Take in the passes that follow the position. This loop sets the pace of a large report."""
        if self._passes is None or ancestors[-1].tag not in _ROOTS:
            return position
        suite = self._suite_of(ancestors)
        match = self._passes.match
        start = suite.start
        origin = suite.origin
        passes = []
        last_class = None
        while found := match(text, position):
            name, escaped_name, raw_class, time = found.group("plain_name", "name", "classname", "time")
            if raw_class != last_class:
                last_class = raw_class
                class_name, written, labels = suite.classes.get(raw_class) or self._describe_class(raw_class, suite)
                is_plain = class_name and class_name == written
            if name and is_plain:
                full_name = f"{class_name}.{name}"
                key: bytes | None = key_of_case(full_name)
                identity = pack_identity(Identity("", name, full_name, "", full_name, b"", "", None, origin))
            else:
                key, identity, _ = self._names(name or escaped_name, raw_class, suite)
            duration = milliseconds_of(time)
            place = offset + position
            passes.append(Attempt("passed", start, duration, "", "", key, identity, labels, b"", IN_A_REPORT, place))
            position = found.end()
        self._budget.spend_on(len(passes), sum(map(len, map(attrgetter("packed_identity"), passes))))
        self._add(passes, suite)
        return position

    def _add(self, lasts: list[Attempt], suite: Suite) -> None:
        self._lasts += lasts
        self._suite_of_each += [suite] * len(lasts)
        suite.cases += len(lasts)
        for attempt in () if suite.is_read_by_allure else lasts:
            misread(attempt, None, Loss.NESTED)

    def _suite_of(self, path: Sequence[Element]) -> Suite:
        offset = path[-1].offset
        if offset not in self._suites:
            self._suites[offset] = self._describe_suite(path)
        return self._suites[offset]

    def _describe_suite(self, path: Sequence[Element]) -> Suite:
        element = path[-1]
        attribute = self._document.attribute
        name = attribute(element, "name") if element.tag == "testsuite" else ""
        package = attribute(element, "package")
        labels = {"package": package, "parentSuite": package if len(path) > 1 else "", "suite": name}
        starts = (start_of(attribute(each, "timestamp")) for each in reversed(path))
        writer = writer_of([name, attribute(path[0], "name")], list(element.attributes), self._document.head)
        properties = [each for owner in path for each in owner.items("properties", "property")]
        system = [attribute(each, "value") for each in properties if each.attributes.get("name") in _OF_THE_SYSTEM]
        host = "" if writer.host_is_a_project else attribute(element, "hostname")
        return Suite(
            name=name,
            file=attribute(element, "file"),
            project=attribute(element, "hostname") if writer.host_is_a_project else "",
            writer=writer,
            origin=Origin(host, " ".join(sorted(system)), milliseconds_of(attribute(element, "time")), writer.name),
            start=next(filter(None, starts), None),
            labels=tuple((label, value) for label, value in labels.items() if value),
            is_read_by_allure=[each.tag for each in path] in _PATHS_THAT_ALLURE_READS,
            tests_in_header=total_of(element.attributes, "tests"),
        )

    def _names(self, raw_name: str, raw_class: str, suite: Suite) -> tuple[bytes | None, bytes, bytes]:
        """Return a test's key, packed identity and labels. The key is made of the names as Allure has them."""
        document = self._document
        class_name, written_class, labels = suite.classes.get(raw_class) or self._describe_class(raw_class, suite)
        name = document.plain(raw_name)
        if name and not class_name and self._is_of_bazel:  # Allure gives it no key, and so counts each attempt
            identity = Identity("", name, name, "", name, origin=suite.origin)
            return key_of_case(name), pack_identity(identity), labels
        if not (class_name and name):
            return None, pack_identity(Identity("", name, "", "", "", origin=suite.origin)), labels
        full_name = f"{class_name}.{name}"
        written = f"{written_class}.{document.written(raw_name)}"
        identity = Identity("", name, full_name, "" if written == full_name else written, written, origin=suite.origin)
        return key_of_case(written), pack_identity(identity), labels

    def _describe_class(self, raw_class: str, suite: Suite) -> tuple[str, str, bytes]:
        name = self._document.plain(raw_class)
        labels = raw_pairs((*suite.labels, ("testClass", name)) if name else suite.labels)
        suite.classes[raw_class] = (name, self._document.written(raw_class), labels)
        return suite.classes[raw_class]

    def _add_case(self, element: Element, suite: Suite) -> None:
        attributes = element.attributes
        names = self._names(attributes.get("name", ""), attributes.get("classname", ""), suite)
        own = self._attempt(element, CasePlace(element.offset), names, suite)
        attempts = [own]
        if own.status == "passed" and all(child.tag in OUTPUTS for child in element.children):
            self._passes = pattern_like(element)
        else:
            self._failures_shown += junit_case.failures_shown(element, own.status)
            misread(own, *junit_case.status_in_allure(element))
            attempts = self._with_other_attempts(own, element, names, suite) if own.key else attempts
            self._note_what_its_status_hides(own, element, suite)
        self._has_particulars |= "file" in attributes or "line" in attributes or bool(element.child("properties"))
        if not attributes and not element.children:
            self._dropped_by_allure.add(suite)
        if len(attempts) > 1:
            self._cases[attempts[-1]] = Case(suite, attempts)
        self._add(attempts[-1:], suite)

    def _note_what_its_status_hides(self, own: Attempt, case: Element, suite: Suite) -> None:
        """A skip that follows a failure in its suite may be the rest of a serial group."""
        if own.failing:
            self._has_failed_in.add(suite)
            own.marks |= FAILS_AS_FLAKY if any(child.tag in BEFORE_A_PASS for child in case.children) else 0
        elif own.status == "skipped" and suite.writer.explains_its_skips and suite not in self._has_failed_in:
            reasons = {each.attributes.get("name") for each in case.items("properties", "property")}
            own.marks |= 0 if reasons & {"skip", "fixme"} else NEVER_RAN

    def _with_other_attempts(
        self, own: Attempt, case: Element, names: tuple[bytes | None, bytes, bytes], suite: Suite
    ) -> list[Attempt]:
        """Return all the attempts of a test case, oldest first. Allure sees one, with the status of the case itself."""
        before: list[Attempt] = []
        after: list[Attempt] = []
        is_the_first = own.failing and not suite.writer.puts_the_last_error_first
        for number, element in enumerate(junit_case.other_attempts(case), 1):
            attempt = self._attempt(element, CasePlace(case.offset, number), names, suite)
            (after if is_the_first and element.tag in AFTER_A_FAILURE else before).append(attempt)
        attempts = [*before, own, *after]
        if after:
            after[-1].duration = after[-1].duration or own.duration
            misread(after[-1], status_in_allure(own), loss_of(own))
        for attempt in attempts[:-1]:
            misread(attempt, None)
        return attempts

    def _attempt(
        self, element: Element, place: CasePlace, names: tuple[bytes | None, bytes, bytes], suite: Suite
    ) -> Attempt:
        key, identity, labels = names
        status: Status = junit_case.status_of(element, self._document)
        duration = milliseconds_of(element.attributes.get("time", ""))
        attempt = Attempt(status, suite.start, duration, "", "", key, identity, labels, b"", IN_A_REPORT, int(place))
        if status != "passed":
            self._describe_error(attempt, element)
        self._budget.spend(attempt)
        return attempt

    def _describe_error(self, attempt: Attempt, element: Element) -> None:
        identity = attempt.identity
        error = junit_case.error_of(element, identity.name, self._document)
        has_output = any(child.tag in OUTPUTS for child in element.children)
        if attempt.failing and error.is_borrowed and not error.trace and has_output:  # which this pass does not keep
            whole, document = junit_case.read_case(self._document.path, CasePlace.of(attempt.place).offset)
            error = junit_case.error_of(whole, identity.name, document)
        describe_error(attempt, identity, error.message, error.trace)
        if error.is_borrowed:
            attempt.marks |= BORROWED_MESSAGE

    def _close_suite(self, element: Element, ancestors: tuple[Element, ...]) -> None:
        """An error that lies directly in a suite becomes a test of its own."""
        if len(ancestors) == 1:
            self._failures_counted += total_of(element.attributes, "failures", "errors")
            if not element.attributes and not element.children and element.offset not in self._suites:
                self._dropped_by_allure.add(None)
        for error in element.children:
            if error.tag in ("error", "failure"):
                suite = self._suite_of((*ancestors, element))
                names = self._names(f"({error.tag} outside its tests)", "", suite)
                attempt = self._attempt(error, CasePlace(error.offset), names, suite)
                self._add([attempt], suite)
                misread(attempt, None, Loss.SUITE_ERROR)
                self._failures_shown += 1
        element.children = []

    def _note_what_allure_drops(self) -> None:
        document = self._document
        dropped = self._dropped_by_allure
        if document.is_wide or dropped:
            for attempt, suite in zip(self._lasts, self._suite_of_each, strict=True):
                if document.is_wide:
                    misread(attempt, None, Loss.ENCODING)
                elif None in dropped or suite in dropped:
                    misread(attempt, None, Loss.EMPTY_ELEMENT)
        if document.encoding != "utf-8":
            _note_names_that_allure_garbles(self._lasts)

    def _in_order(self) -> list[Attempt]:
        """Return all the attempts. Namesakes come together, where the last of them stands in the file."""
        in_place_of = {last: case.attempts for last, case in self._cases.items()}
        groups = self._namesakes()
        for cases, attempts in zip(groups, sort_out(groups), strict=True):
            in_place_of |= {case.last: [] for case in cases}
            in_place_of[cases[-1].last] = attempts
        ordered = []
        for last in self._lasts:
            if last in in_place_of:
                ordered += in_place_of[last]
            else:
                ordered.append(last)
        return ordered

    def _namesakes(self) -> list[list[Case]]:
        keys = list(map(attrgetter("key"), self._lasts))
        if len(set(keys)) == len(keys):
            return []
        times = Counter(keys)
        groups: dict[object, list[Case]] = {}
        for last, suite in zip(self._lasts, self._suite_of_each, strict=True):
            if last.key and times[last.key] > 1:
                case = self._cases.get(last) or Case(suite, [last])
                case.source, case.properties = self._particulars.get(CasePlace.of(last.place).offset, ("", ""))
                groups.setdefault((last.key, suite.project), []).append(case)
        return [cases for cases in groups.values() if len(cases) > 1]

    @cached_property
    def _particulars(self) -> dict[int, tuple[str, str]]:
        """The source and the properties of each test case that has any, by its offset. Few reports need them."""
        if not self._has_particulars:
            return {}
        document = XmlFile(self._document.path, records=("testcase",))
        found = {}
        for case, _ in document.records():
            source = ":".join(filter(None, (document.attribute(case, name) for name in ("file", "line"))))
            found[case.offset] = (source, ", ".join(junit_case.properties_of(case, document, "=")))
        return found

    def _finish_as_the_writers_mean(self, attempts: list[Attempt]) -> None:
        suites = self._suites.values()
        if any(suite.project for suite in suites):
            for last, suite in zip(self._lasts, self._suite_of_each, strict=True):
                for attempt in self._cases[last].attempts if last in self._cases else [last]:
                    _put_into_project(attempt, suite.project)
        if any(suite.writer.nests_by_slashes for suite in suites):
            _join_parents_to_their_parts(attempts)


def _has_attempts_beside_it(path: str) -> bool:
    """Bazel keeps a target's last attempt as `test.xml`, and the earlier ones in a folder."""
    folder, name = os.path.split(path)
    is_the_last = name == "test.xml" and os.path.isdir(os.path.join(folder, _BAZEL_ATTEMPTS))
    return is_the_last or os.path.basename(folder) == _BAZEL_ATTEMPTS


def _put_into_project(attempt: Attempt, project: str) -> None:
    """Put the project into the attempt's key.

    This is done even in a report of one project, so that a rerun of that project joins the report of them all.
    """
    if project:
        instance = ", ".join(filter(None, (project, attempt.identity.instance)))
        set_apart(attempt, instance, Variant(instance, 0, 1))


def _join_parents_to_their_parts(attempts: list[Attempt]) -> None:
    """Where a test fails only because one of its subtests does, give it that subtest's cause."""
    failures = [(attempt, attempt.identity.full_name, attempt.name) for attempt in attempts if attempt.failing]
    first_part: dict[str, Attempt] = {}
    for attempt, full_name, name in sorted(failures, key=lambda failure: -failure[2].count("/")):
        if (part := first_part.get(full_name)) and is_useless(attempt.message):
            attempt.message = part.message
            attempt.cause_lines = part.cause_lines
        if "/" in name:
            first_part.setdefault(full_name.rpartition("/")[0], attempt)


def _note_names_that_allure_garbles(attempts: list[Attempt]) -> None:
    """Note the tests that Allure loses by garbling their names.

    Allure turns each letter beyond ASCII into the same sign, and counts only the last of the names that look alike.
    """
    later: dict[bytes, str] = {}
    for attempt in reversed(attempts):
        name = attempt.identity.full_name
        if status_in_allure(attempt) and later.setdefault(name.encode("ascii", "replace"), name) != name:
            misread(attempt, None, Loss.ENCODING)
