import re
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_docs_link_only_to_what_exists_and_the_readme_lists_every_page():
    pages = list(ROOT.glob("docs/*.md"))
    for file in [*pages, *ROOT.glob("*.md")]:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", file.read_text()):
            assert (file.parent / target).exists(), f"{file.name} links to {target}"
    readme = (ROOT / "README.md").read_text()
    assert [file.name for file in pages if f"(docs/{file.name})" not in readme] == []
