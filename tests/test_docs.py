import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGES = list(ROOT.glob("docs/*.md"))


def anchors_of(file):
    headings = re.findall(r"(?m)^#+ (.*)", file.read_text())
    return {"", *(re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings)}


def test_the_docs_link_only_to_what_exists():
    for file in [*PAGES, *ROOT.glob("*.md")]:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", file.read_text()):
            target = file.parent / path if path else file
            assert target.exists(), f"{file.name} links to {path}"
            assert not anchor or anchor in anchors_of(target), f"{file.name}: {path}#{anchor}"


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [file.name for file in PAGES if f"(docs/{file.name})" not in readme] == []
