"""Makes report.png from the embedded digits, a tenth of them mislabelled. Needs Chromium."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from geld.cli import main
from geld.paper.datasets import Digits

sys.path.append(str(Path(__file__).parents[2] / "tests"))
from browser import browser, review_command

with TemporaryDirectory() as scratch:
    digits, out = Path(scratch, "digits"), Path(scratch, "review")
    data, rng = Digits().select([]).train, np.random.default_rng(0)
    shifts = rng.integers(1, 10, len(data)) * (rng.random(len(data)) < 0.1)
    for row, (pixels, label) in enumerate(zip(data.features, data.labels + shifts, strict=True)):
        (folder := digits / str(label % 10)).mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels[..., 0]).save(folder / f"{row:04}.png")
    main(["score", str(digits), "--out", str(out), "--backbone", "none", "--repeats", "1"])
    with review_command(out) as (_, address), browser("chromium", scratch) as page:
        page.resize(1360, 760)
        page.open(address, name="Ann")
        page.shows(".reason", "nearest rows")
        page.press("rr")
        page.shows("#tally", "2 relabelled")
        page.shows("#all-flagged", "undecided")
        page.until(lambda: "left" not in page.texts("#lists")[0])
        page.js("document.querySelector('#announcement').remove(); scrollTo(0, 0)")
        page.driver.save_screenshot(str(Path(__file__).with_name("report.png")))
