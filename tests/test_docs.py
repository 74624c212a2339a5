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


def links():
    """Yield the file and the anchor of every link within the manual."""
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]:
        for file, anchor in re.findall(r"\]\((?!https:)([^#)]*)#?([^)]*)\)", prose_of(page)):
            yield page.parent / file if file else page, anchor


def prose_of(page):
    """Return the page without its blocks of code, in which a comment looks like a heading."""
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors_of(page):
    """Return the anchors that GitHub gives to the page's headings."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    files = [file for file, _ in links()]
    assert files
    assert [file for file in files if not file.exists()] == []


def test_anchors_lead_to_a_heading():
    anchored = [(page, anchor) for page, anchor in links() if anchor]
    assert anchored
    assert [f"{page.name}#{anchor}" for page, anchor in anchored if anchor not in anchors_of(page)] == []
