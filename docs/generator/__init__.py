"""Writes the parts of the manual that follow from the code. `make docs` runs it."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
NOTICE = "<!-- `make docs` writes all that follows. -->\n"


def with_introduction(page: Path, parts: list[str]) -> str:
    """The page up to its notice, followed by those parts."""
    introduction = page.read_text(encoding="utf-8").partition(NOTICE)[0]
    return "\n".join(filter(None, [introduction + NOTICE, *parts]))


def one_line(text: str | None) -> str:
    return " ".join((text or "").split())


def table(headings: list[str], rows: list[list[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    cells = ([cell.replace("|", r"\|") for cell in line] for line in lines)
    return "".join(f"| {' | '.join(line)} |\n" for line in cells) if rows else ""
