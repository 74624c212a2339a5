"""What a file's name suggests. A name only says which files are worth a look: their content says what they are."""

import re

METADATA_PREFIX = "._"
"""macOS puts such a twin, which holds only metadata, beside each file that it archives or copies."""

_GENERATED = re.compile(r"(?=[a-f-]*\d)[0-9a-f-]+-(?:container|globals|check|perf|attachment)(?:\.|$)")
_LIKE_A_REPORT = re.compile(r"cucumber|behave|junit|ctrf|report|results\b|^TEST-", re.IGNORECASE)
_OF_AN_ADAPTER = re.compile(r"-(?:result\.json|container\.json|globals\.json|attachment(?:\..*)?)$")
_ABOUT_THE_RUN = ("environment.properties", "executor.json", "categories.json")
_OF_ALLURE_S_OWN_JSON = (
    *("-result.json", "-container.json", "-globals.json", "-check.json", "-perf.json"),
    *("executor.json", "categories.json", "performance.json"),
)


def is_generated(name: str) -> bool:
    """Whether an adapter made the name up, as `<uuid>-container.json`. No person calls a report so."""
    return bool(_GENERATED.match(name))


def is_attachment_name(name: str) -> bool:
    """An attachment may hold a report of any kind, so here the name has to decide."""
    stem, found, suffix = name.partition("-attachment.")
    if not found:
        return False
    return is_generated(name) or not ("." in suffix or _LIKE_A_REPORT.search(stem))


def is_named_like_a_report(name: str) -> bool:
    return bool(_LIKE_A_REPORT.search(name))


def may_be_a_report(name: str, *suffixes: str) -> bool:
    return name.lower().endswith(suffixes) and not is_generated(name) and not is_attachment_name(name)


def allure3_takes_for_xml(name: str) -> bool:
    return name.endswith(".xml") and name != "environment.xml" and "-attachment." not in name


def allure3_takes_for_cucumber(name: str) -> bool:
    return name.endswith(".json") and not name.endswith(_OF_ALLURE_S_OWN_JSON) and "-attachment." not in name


def is_written_by_an_adapter(name: str) -> bool:
    """Whether it is named as a result, a container, a file of globals or an attachment."""
    return bool(_OF_AN_ADAPTER.search(name))


def describes_the_run(name: str) -> bool:
    return name in _ABOUT_THE_RUN
