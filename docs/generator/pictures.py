"""Makes the tutorials' pictures by following the tutorials. It needs Chromium."""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from docs.generator import ROOT
from docs.generator.examples import blocks, with_outputs

from geld.cli import main

sys.path.append(str(ROOT / "tests"))
from browser import browser, review_command

TUTORIALS, PICTURES = ROOT / "docs/tutorials", ROOT / "docs/pictures"


def copy_figures(folder: Path) -> None:
    with_outputs(TUTORIALS / "regenerate-a-figure.md", folder)
    for name in ("paper/figures/figure_01.png", "mine/figures/my_figure.png"):
        shutil.copyfile(folder / name, PICTURES / Path(name).name)


def photograph_review(folder: Path) -> None:
    """The page as a reader first sees it, before the tutorial's script has answered anything."""
    making = blocks(TUTORIALS / "clean-a-data-set.md")[0].code
    exec(making.replace('"digits"', repr(str(folder / "digits"))), {})
    main(["score", str(folder / "digits"), "--backbone", "none", "--out", str(folder / "scored")])
    with review_command(folder / "scored") as (_, address), browser("chromium", folder) as page:
        page.resize(1360, 800)
        page.open(address, name="Ann")
        page.shows("#begin", "Start checking")
        page.driver.save_screenshot(str(PICTURES / "report.png"))
        page.click("#begin")
        page.until(lambda: any(card.is_displayed() for card in page.all(".card")))
        page.settle()
        page.driver.save_screenshot(str(PICTURES / "check.png"))


if __name__ == "__main__":
    for make in (copy_figures, photograph_review):
        with TemporaryDirectory() as scratch:
            make(Path(scratch))
