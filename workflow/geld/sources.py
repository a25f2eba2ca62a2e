"""Digests of the library's code. Snakemake watches a rule's script, but not what it imports."""

import ast
import hashlib
from functools import cache
from pathlib import Path

from geld.errors import GeldError

LIBRARY = Path(__file__).parent


def workflow_root() -> Path:
    """The folder of the Snakefile: inside an installed wheel, or else the checkout."""
    bundle = LIBRARY / "bundle"
    return bundle if bundle.is_dir() else LIBRARY.parents[1]


def code_digest(script: Path) -> str:
    """Changes with the code of any library module that `script` imports, directly or not."""
    seen: set[Path] = set()
    pending = list(_parse(script)[1])
    while pending:
        if (module := pending.pop()) not in seen:
            seen.add(module)
            pending += _parse(module)[1]
    return hashlib.sha256("".join(_parse(path)[0] for path in sorted(seen)).encode()).hexdigest()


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


@cache
def _parse(path: Path) -> tuple[str, tuple[Path, ...]]:
    """A module's code, without comments, docstrings or layout, and the modules that it imports."""
    tree = ast.parse(path.read_bytes())
    names: list[str] = []
    for node in ast.walk(tree):
        match node:
            case ast.Import(names=aliases):
                names += [alias.name for alias in aliases]
            case ast.ImportFrom(module=str(module), names=aliases):
                names += [module, *(f"{module}.{alias.name}" for alias in aliases)]
            case ast.Expr(value=ast.Constant(value=str()) as docstring):
                docstring.value = ""
    stems = [LIBRARY.joinpath(*name.split(".")[1:]) for name in names if name.startswith("geld.")]
    files = (file for stem in stems for file in (stem.with_suffix(".py"), stem / "__init__.py"))
    return ast.dump(tree), tuple(file for file in files if file.is_file())
