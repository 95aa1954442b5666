import re
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_numpy_example_runs(capsys):
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/blocks.md").read_text(), re.S)
    exec(example, {})
    _, ber, _, pslr_db = capsys.readouterr().out.split()
    assert float(ber) < 1e-3
    assert float(pslr_db) > 20


def test_every_link_leads_somewhere():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    links = [
        page.parent / target
        for page in pages
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
    ]
    assert len(links) > len(pages)
    assert [link for link in links if not link.exists()] == []
