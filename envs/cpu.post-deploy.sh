#!/usr/bin/env bash
# Snakemake appends its own site-packages to a job's path. Without this, a package that the
# environment lacks, or that PyTorch merely tries, would silently come from there.
set -euo pipefail
site=$("$CONDA_PREFIX/bin/python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')

echo "import geld_isolation" >"$site/geld_isolation.pth"
cat >"$site/geld_isolation.py" <<'PYTHON'
import os
import sys
from importlib.machinery import SOURCE_SUFFIXES, FileFinder, SourceFileLoader


class HostFinder(FileFinder):
    def find_spec(self, name, target=None):
        lent = name == "geld" or name.startswith("snakemake")
        return super().find_spec(name, target) if lent else None


def host_finder(path):
    own = os.path.realpath(path).startswith(os.path.realpath(sys.prefix) + os.sep)
    if own or os.path.basename(path) not in ("site-packages", "dist-packages"):
        raise ImportError
    return HostFinder(path, (SourceFileLoader, SOURCE_SUFFIXES))


sys.path_hooks.insert(0, host_finder)
sys.path_importer_cache.clear()
PYTHON
