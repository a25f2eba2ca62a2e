from pathlib import Path
from tempfile import TemporaryDirectory

from docs.generator import api, commands, config, examples

from geld.base.files import save_text

for reference in (api, commands, config):
    save_text(reference.PAGE, reference.text())
for page in examples.PAGES:
    if examples.shows_output(page):
        with TemporaryDirectory() as folder:
            save_text(page, examples.with_outputs(page, Path(folder)))
