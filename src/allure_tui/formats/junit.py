"""JUnit XML: a file of suites of test cases, with no start for any of them.

Repeated test cases in one suite are attempts, in the order of the file. The same name in another suite is another test.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct

from allure_tui.errors import Unreadable
from allure_tui.formats import junit_case
from allure_tui.formats.building import (
    Budget,
    describe_error,
    hide_all_but_the_last,
    raw_pairs,
    set_apart,
    variants_named,
)
from allure_tui.formats.format import Contents, Format, KeyOf
from allure_tui.formats.junit_case import EARLIER_ATTEMPTS, MOST_ATTEMPTS, OUTCOMES, milliseconds_of, start_of
from allure_tui.formats.names import allure3_takes_for_xml, may_be_a_report
from allure_tui.formats.xml_stream import Document, Element
from allure_tui.model.attempt import (
    BORROWED_MESSAGE,
    FAILED_AS_SKIP,
    NO_SIGN_OF_A_RETRY,
    UNTIMED,
    Attempt,
    Identity,
    Origin,
    Status,
    pack_identity,
)
from allure_tui.model.losses import Loss, loss_of, misread, status_in_allure
from allure_tui.text import plural

ROOTS = ("testsuite", "testsuites")
_PATHS_THAT_ALLURE_READS = (["testsuite"], ["testsuites", "testsuite"])
_OF_THE_SYSTEM = ("os.name", "os.arch", "java.specification.version", "go.version")
_NO_ERROR_KEPT = "pytest ran it again, and its report keeps no error of this attempt"


class _Suite(NamedTuple):
    element: Element
    name: str
    start: int | None
    labels: tuple[tuple[str, str], ...]
    is_read_by_allure: bool
    is_of_pytest: bool
    origin: Origin
    classes: dict[str, tuple[str, bytes]]
    """The name and the labels of each, by its name as written."""


class _Case(Struct, gc=False):
    suite: _Suite
    own: Attempt
    earlier: Sequence[Attempt] = ()
    properties: str = ""


def _holds_tests(path: str) -> bool:
    try:
        if Document(path).root_tag() not in ROOTS:
            return False
        document = Document(path, records=("testcase", "error", "failure"))
        return next(document.records(), None) is not None or _read(path, lambda *_: None) != Contents([])
    except Unreadable:
        return True


def _read(path: str, key_of: KeyOf) -> Contents | None:
    if Document(path).root_tag() not in ROOTS:
        return None
    reading = _Reading(path, key_of)
    attempts = reading.attempts()
    unshown = reading.unshown_failures
    reason = f"its header counts {plural(unshown, 'failure or error')} that no test shows"
    return Contents(attempts, ("header", reason) if unshown > 0 else None)


FORMAT = Format(
    claims=lambda name: may_be_a_report(name, ".xml"),
    read=_read,
    read_detail=junit_case.read_detail,
    holds_tests=_holds_tests,
    allure3_claims=allure3_takes_for_xml,
)


class _Reading:
    """One pass over a report."""

    def __init__(self, path: str, key_of: KeyOf) -> None:
        self._document = Document(path, junit_case.TEXTS, records=("testcase", "testsuite"))
        self._key_of = key_of
        self._budget = Budget()
        self._suites: dict[int, _Suite] = {}
        self._cases: list[_Case] = []
        self._drops_the_file = False
        self._shown = 0
        self._counted_by_suites = 0
        self.unshown_failures = 0
        self._dropped_suites: set[int] = set()

    def attempts(self) -> list[Attempt]:
        for element, ancestors in self._document.records():
            if element.tag == "testcase":
                self._add_case(element, self._suite_of(ancestors))
            else:
                self._close_suite(element, ancestors)
        root = self._document.root
        if root and root.tag == "testsuites":
            self._close_suite(root, ())
        counted = max(self._counted_by_suites, junit_case.failures_counted(root) if root else 0)
        self.unshown_failures = counted - self._shown
        self._note_what_allure_drops()
        self._sort_out_namesakes()
        attempts: list[Attempt] = []
        for case in self._cases:
            attempts += case.earlier
            attempts.append(case.own)
        return attempts

    def _suite_of(self, path: tuple[Element, ...]) -> _Suite:
        element = path[-1]
        if element.offset not in self._suites:
            self._suites[element.offset] = self._describe_suite(path)
        return self._suites[element.offset]

    def _describe_suite(self, path: tuple[Element, ...]) -> _Suite:
        element = path[-1]
        name = self._text(element, "name") if element.tag == "testsuite" else ""
        package = self._text(element, "package")
        labels = {"package": package, "parentSuite": package if len(path) > 1 else "", "suite": name}
        starts = (start_of(each.attributes.get("timestamp", "")) for each in reversed(path))
        return _Suite(
            element,
            name,
            start=next(filter(None, starts), None),
            labels=tuple((label, value) for label, value in labels.items() if value),
            is_read_by_allure=[each.tag for each in path] in _PATHS_THAT_ALLURE_READS,
            is_of_pytest=name == "pytest" or self._text(path[0], "name") == "pytest tests",
            origin=self._origin_of(path),
            classes={},
        )

    def _origin_of(self, path: tuple[Element, ...]) -> Origin:
        element = path[-1]
        properties = [each for owner in path for each in owner.items("properties", "property")]
        system = [self._text(each, "value") for each in properties if each.attributes.get("name") in _OF_THE_SYSTEM]
        duration = milliseconds_of(element.attributes.get("time", ""))
        return Origin(self._text(element, "hostname"), " ".join(sorted(system)), duration)

    def _text(self, element: Element, attribute: str) -> str:
        return self._document.plain(element.attributes.get(attribute, ""))

    def _add_case(self, case: Element, suite: _Suite) -> None:
        identity, labels = self._names(case, suite)
        identity.origin = suite.origin
        is_plain_pass = junit_case.is_a_plain_pass(case)
        status = "passed" if is_plain_pass else junit_case.status_of(case)
        own = self._attempt(case, case.offset * MOST_ATTEMPTS, status, identity, labels, suite)
        found = _Case(suite, own)
        if not is_plain_pass:
            self._shown += junit_case.failures_shown(case)
            misread(own, *junit_case.status_in_allure(case))
            found.earlier = list(self._earlier_attempts(case, identity, labels, suite))
            found.properties = self._properties(case)
        elif not case.attributes and not case.children:
            self._dropped_suites.add(suite.element.offset)
        if not suite.is_read_by_allure:
            misread(own, None, Loss.NESTED)
        self._cases.append(found)

    def _properties(self, case: Element) -> str:
        found = case.items("properties", "property")
        return ", ".join(f"{self._text(each, 'name')}={self._text(each, 'value')}" for each in found)

    def _names(self, case: Element, suite: _Suite) -> tuple[Identity, bytes]:
        document = self._document
        raw_name = case.attributes.get("name", "")
        raw_class = case.attributes.get("classname", "")
        name = document.plain(raw_name)
        if raw_class not in suite.classes:
            suite.classes[raw_class] = self._describe_class(raw_class, suite)
        class_name, labels = suite.classes[raw_class]
        if not class_name:
            return Identity("", name, "", "", ""), labels
        if not name:
            return Identity("", "", "", "", ""), labels
        full_name = f"{class_name}.{name}"
        is_as_written = name == raw_name and class_name == raw_class
        written = full_name if is_as_written else f"{document.written(raw_class)}.{document.written(raw_name)}"
        return Identity("", name, full_name, "" if written == full_name else written, written), labels

    def _describe_class(self, raw_class: str, suite: _Suite) -> tuple[str, bytes]:
        name = self._document.plain(raw_class)
        return name, raw_pairs((*suite.labels, ("testClass", name)) if name else suite.labels)

    def _attempt(
        self, element: Element, place: int, status: Status, identity: Identity, labels: bytes, suite: _Suite
    ) -> Attempt:
        duration = milliseconds_of(element.attributes.get("time", ""))
        key = self._key_of(identity, labels, b"")
        attempt = Attempt(
            status, suite.start, duration, "", "", key, pack_identity(identity), labels, b"", UNTIMED, place
        )
        if status != "passed":
            message, trace, is_borrowed = junit_case.error_of(element, self._document)
            describe_error(attempt, identity, message, trace)
            if is_borrowed:
                attempt.marks |= BORROWED_MESSAGE
        self._budget.spend(attempt)
        return attempt

    def _earlier_attempts(self, case: Element, identity: Identity, labels: bytes, suite: _Suite) -> Iterator[Attempt]:
        if not identity.full_name:  # with no key, each would count as a test
            return
        for number, element in enumerate(junit_case.earlier_attempts(case), 1):
            place = case.offset * MOST_ATTEMPTS + number
            attempt = self._attempt(element, place, EARLIER_ATTEMPTS[element.tag], identity, labels, suite)
            misread(attempt, None)
            yield attempt

    def _close_suite(self, element: Element, ancestors: tuple[Element, ...]) -> None:
        """An error that lies directly in a suite becomes a test of its own."""
        is_bare = not element.attributes and not element.children and element.offset not in self._suites
        self._drops_the_file |= is_bare and len(ancestors) == 1
        if element.offset in self._suites or len(ancestors) == 1:
            self._counted_by_suites += junit_case.failures_counted(element) if len(ancestors) == 1 else 0
        for error in element.children:
            if error.tag in ("error", "failure"):
                self._shown += 1
                suite = self._suite_of((*ancestors, element))
                identity = Identity("", f"({error.tag} outside its tests)", "", "", "")
                labels = raw_pairs(suite.labels)
                attempt = self._attempt(
                    error, error.offset * MOST_ATTEMPTS, OUTCOMES[error.tag], identity, labels, suite
                )
                misread(attempt, None, Loss.SUITE_ERROR)
                self._cases.append(_Case(suite, attempt))
        element.children = []

    def _note_what_allure_drops(self) -> None:
        if not (self._document.is_wide or self._drops_the_file or self._dropped_suites):
            return
        for case in self._cases:
            if self._document.is_wide:
                misread(case.own, None, Loss.ENCODING)
            elif self._drops_the_file or case.suite.element.offset in self._dropped_suites:
                misread(case.own, None, Loss.EMPTY_ELEMENT)

    def _sort_out_namesakes(self) -> None:
        first_with: dict[bytes, int] = {}
        places_by_key: dict[bytes, list[int]] = {}
        for place, case in enumerate(self._cases):
            key = case.own.key
            if key and (first := first_with.setdefault(key, place)) != place:
                places_by_key.setdefault(key, [first]).append(place)
        for places in places_by_key.values():
            by_suite: dict[int, list[int]] = {}
            for place in places:
                by_suite.setdefault(self._cases[place].suite.element.offset, []).append(place)
            if len(by_suite) == 1 and self._are_rows(places):
                self._set_apart([[place] for place in places], [self._cases[place].properties for place in places])
                continue
            for repeats in by_suite.values():
                self._order_repeats(repeats)
            if len(by_suite) > 1:
                self._set_suites_apart(list(by_suite.values()))
        if self._document.encoding != "utf-8":
            self._note_names_that_allure_garbles()

    def _are_rows(self, places: list[int]) -> bool:
        """Whether each has properties of its own, and one ran after a pass, as no retry does."""
        cases = [self._cases[place] for place in places]
        properties = {case.properties for case in cases} - {""}
        ran_after_a_pass = any(case.own.status == "passed" for case in cases[:-1]) and not cases[0].suite.is_of_pytest
        return len(properties) == len(cases) and ran_after_a_pass

    def _order_repeats(self, places: list[int]) -> None:
        """Put skips first, so that a real outcome stands. TestNG lists its attempts in no order."""
        cases = [self._cases[place] for place in places]
        counted_by_allure = status_in_allure(cases[-1].own)
        loss = loss_of(cases[-1].own) or Loss.SKIP_LAST
        cases.sort(key=lambda case: case.own.status != "skipped")
        last = cases[-1].own
        misread(last, counted_by_allure, loss)
        for case in cases[:-1]:
            attempt = case.own
            if attempt.status == "passed" and case.suite.is_of_pytest:
                attempt.status = "failed"
                attempt.marks |= BORROWED_MESSAGE
                attempt.message = attempt.cause = _NO_ERROR_KEPT
            elif attempt.status == "skipped" and last.status != "skipped" and b"org.testng" in self._document.head:
                attempt.marks |= FAILED_AS_SKIP
            elif not (case.suite.is_of_pytest or b'"go.version"' in self._document.head):
                attempt.marks |= NO_SIGN_OF_A_RETRY
            misread(attempt, None)
        for place, case in zip(places, cases, strict=True):
            self._cases[place] = case

    def _set_suites_apart(self, places_by_suite: list[list[int]]) -> None:
        suites = [self._cases[places[-1]].suite for places in places_by_suite]
        self._set_apart(places_by_suite, self._instances(suites))

    def _set_apart(self, places_by_test: list[list[int]], instances: list[str]) -> None:
        lasts = [self._cases[places[-1]] for places in places_by_test]
        for places, variant in zip(places_by_test, variants_named(instances), strict=True):
            for place in places:
                for attempt in (*self._cases[place].earlier, self._cases[place].own):
                    set_apart(attempt, variant.name, variant, self._key_of)
        hide_all_but_the_last((case.own for case in lasts), Loss.NAMESAKE)

    def _instances(self, suites: list[_Suite]) -> list[str]:
        """What tells the suites apart. Playwright puts its project into `hostname`."""
        for attribute in ("hostname", "name", "file"):
            values = [self._text(suite.element, attribute) for suite in suites]
            if all(values) and len(set(values)) == len(values):
                return values
        return [f"suite {number}" for number in range(1, len(suites) + 1)]

    def _note_names_that_allure_garbles(self) -> None:
        """It turns each letter beyond ASCII into the same sign."""
        alike: dict[bytes, list[Attempt]] = {}
        for case in self._cases:
            full_name = case.own.identity.full_name
            if not full_name.isascii():
                alike.setdefault(full_name.encode("ascii", "replace"), []).append(case.own)
        for attempts in alike.values():
            hide_all_but_the_last(attempts, Loss.ENCODING)
