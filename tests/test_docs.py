import re
from pathlib import Path

from allure_tui.verdict.findings.codes import CODES
from docs.make import keys_page

ROOT = Path(__file__).parent.parent


def test_the_page_of_keys_matches_the_bindings():
    assert (ROOT / "docs/reference/keys.md").read_text() == keys_page(), "run python -m docs.make"


def test_every_finding_is_listed():
    source = "".join(path.read_text() for path in ROOT.glob("src/allure_tui/verdict/findings/*.py"))
    raised = re.findall(r'Finding\(\s*(?:code=)?"([\w-]+)"', source)
    listed = re.findall(r"^\| `([\w-]+)` \|", (ROOT / "docs/reference/findings.md").read_text(), re.MULTILINE)
    assert raised
    assert set(raised) == set(listed) == set(CODES)


def test_links_lead_somewhere():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]
    links = [page.parent / link for page in pages for link in re.findall(r"\]\((?!https:)(.*?)[#)]", page.read_text())]
    assert links
    assert [link for link in links if not link.exists()] == []
