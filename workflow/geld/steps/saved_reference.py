"""Tells a saved reference from other files, without importing what it takes to read one."""

import zipfile
from pathlib import Path

SAVED_FACTS = "geld-reference.json"
"""The member by which a zip file is known as a saved reference."""


def is_saved_reference(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return SAVED_FACTS in archive.namelist()
