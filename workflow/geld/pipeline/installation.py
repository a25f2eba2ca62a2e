"""Where the workflow and the library lie."""

from pathlib import Path

from geld.base.errors import GeldError

LIBRARY = Path(__file__).parents[1]


def workflow_root() -> Path:
    """The folder of the Snakefile: inside an installed wheel, or else the checkout."""
    bundle = LIBRARY / "bundle"
    return bundle if bundle.is_dir() else LIBRARY.parents[1]


def profile_folder(name: str) -> str:
    """A profile's folder, one that comes with geld, or else a name for Snakemake to look up."""
    for folder in (Path(name).expanduser(), workflow_root() / "profiles" / name):
        # Many a home has a folder `slurm` for its logs.
        if any(folder.glob("config*.yaml")) or any(folder.glob("profile*.yaml")):
            return str(folder.resolve())
    return name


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
