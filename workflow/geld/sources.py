"""Where the workflow and the library lie, and which version of their code a job has."""

from functools import cache
from pathlib import Path

from geld.digests import Digests
from geld.errors import GeldError

LIBRARY = Path(__file__).parent
_digests = cache(Digests)


def workflow_root() -> Path:
    """The folder of the Snakefile: inside an installed wheel, or else the checkout."""
    bundle = LIBRARY / "bundle"
    return bundle if bundle.is_dir() else LIBRARY.parents[1]


def code_digest(script: Path, kinds: frozenset[str] = frozenset()) -> str:
    """Changes with `script`, and with the library code that it can run for these kinds."""
    return _digests(LIBRARY).of(script, kinds)


def check_checkout(checkout: Path) -> None:
    """Refuses an installed library that differs from the checkout's, since jobs would use it."""
    own = checkout / "workflow" / "geld"
    if own.is_dir() and not own.samefile(LIBRARY):
        for module in own.rglob("*.py"):
            installed = LIBRARY / module.relative_to(own)
            if not installed.is_file() or installed.read_bytes() != module.read_bytes():
                raise GeldError(
                    f"The geld in {LIBRARY} differs from this checkout's, and jobs would import "
                    f"it. Run: pip install -e {checkout}"
                )
