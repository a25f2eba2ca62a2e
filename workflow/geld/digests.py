"""A digest of the code that a job can run, so that an edit reruns what it touches and no more.

Snakemake watches only a script's time of modification. Here the unit is a top-level function,
class or constant: a digest covers the script and every unit that it names, directly or not,
without comments, docstrings or layout. A registry such as `AnyLearner` names every kind, so
there only the kinds that the job uses are followed.
"""

import ast
import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from geld.files import file_checksum

DEFAULT_KIND = "default"
"""Stands for whichever learner is chosen when the user names none."""

_WHOLE, _ON_IMPORT = "*", ""


class _Unit(NamedTuple):
    module: str
    name: str
    """A top-level name; or the whole module; or what importing the module does besides."""


_LEARNERS = _Unit("geld.learners", "AnyLearner")
_DEFAULT_LEARNER = _Unit("geld.learners.defaults", "default_learner")


@dataclass
class _Definition:
    code: list[str] = field(default_factory=list)
    uses: list[_Unit] = field(default_factory=list)
    origin: _Unit | None = None
    """Where it is imported from, if that is in the library."""
    kind: str | None = None
    is_registry: bool = False


class Digests:
    """Reads each module once, so edits during a run count from the next one."""

    def __init__(self, library: Path) -> None:
        self._library = library
        self._modules: dict[str, dict[str, _Definition]] = {}
        self._digests: dict[tuple[Path, frozenset[str]], str] = {}

    def of(self, script: Path, kinds: frozenset[str]) -> str:
        """A registry with none of `kinds` in it counts with all of its members."""
        if (script, kinds) not in self._digests:
            units = sorted(self.units(script, kinds))
            code = "\n".join(" ".join([*unit, *self._find(unit).code]) for unit in units)
            self._digests[script, kinds] = hashlib.sha256(code.encode()).hexdigest()
        return self._digests[script, kinds]

    def units(self, script: Path, kinds: frozenset[str]) -> set[_Unit]:
        """The module and name of all that the digest covers."""
        # By its name alone, so that it does not matter where the workflow is installed.
        start = _Unit(script.name, _WHOLE)
        if start.module not in self._modules:
            self._modules[start.module] = self._read(start.module, script)
        seen, pending = {start}, [start]
        while pending:
            unit = pending.pop()
            definition = self._find(unit)
            if definition.is_registry:
                uses = self._chosen(unit, definition.uses, kinds)
            else:
                # The choice of a default names learners too, but only makes one if none is named.
                uses = [_LEARNERS if use == _DEFAULT_LEARNER else use for use in definition.uses]
            for use in {*uses, _Unit(unit.module, _ON_IMPORT)} - seen:
                seen.add(use)
                pending.append(use)
        return {unit for unit in seen if not self._find(unit).is_registry}

    def _chosen(self, registry: _Unit, uses: list[_Unit], kinds: frozenset[str]) -> list[_Unit]:
        members = {use: self._kind(use) for use in uses}
        if registry == _LEARNERS and self._find(_DEFAULT_LEARNER).code:
            members[_DEFAULT_LEARNER] = DEFAULT_KIND
        if kinds.isdisjoint(members.values()):
            return list(members)
        return [use for use, kind in members.items() if kind is None or kind in kinds]

    def _kind(self, unit: _Unit) -> str | None:
        definition = self._find(unit)
        return self._kind(definition.origin) if definition.origin else definition.kind

    def _find(self, unit: _Unit) -> _Definition:
        if unit.module not in self._modules:
            file = self._file(unit.module)
            self._modules[unit.module] = self._read(unit.module, file) if file else {}
        definitions = self._modules[unit.module]
        # A name that no plain statement binds may come from anywhere in the module.
        return definitions.get(unit.name) or definitions.get(_WHOLE) or _Definition()

    def _file(self, module: str) -> Path | None:
        stem = self._library.joinpath(*module.split(".")[1:])
        return next(filter(Path.is_file, (stem / "__init__.py", stem.with_suffix(".py"))), None)

    def _read(self, module: str, file: Path) -> dict[str, _Definition]:
        source = file.read_text(encoding="utf-8")
        tree = ast.parse(source)
        _drop_docstrings(tree)
        statements = list(_top_level(tree.body))
        definitions: dict[str, _Definition] = defaultdict(_Definition)
        definitions[_ON_IMPORT].code += _assets(file, source)
        package = module if file.stem == "__init__" else module.rpartition(".")[0]
        imports = [each for each in statements if isinstance(each, ast.Import | ast.ImportFrom)]
        for line in imports:
            for name, code, origin in self._imports(line, package):
                definition = definitions[_ON_IMPORT if name == "*" else name]
                definition.code.append(code)
                definition.uses += [origin] if origin else []
                definition.origin = origin
        own = {name for each in statements for name in _bound(each)}
        own |= {name for name, definition in definitions.items() if definition.origin}
        known = own | definitions.keys()
        for statement in (each for each in statements if each not in imports):
            code, uses = ast.dump(statement), [_Unit(module, n) for n in _names(statement) & known]
            for node in ast.walk(statement):
                uses += [origin for _, _, origin in self._imports(node, package) if origin]
            # A decorator of our own may file its function somewhere, from where it is called.
            decorators = getattr(statement, "decorator_list", ())
            registered = any(_names(decorator) & own for decorator in decorators)
            names = _bound(statement)
            for name in [*names, *([_ON_IMPORT] if registered or not names else [])]:
                definition = definitions[name]
                definition.code.append(code)
                definition.uses += uses
                definition.kind = _declared_kind(statement)
                definition.is_registry = name.startswith("Any") and "'discriminator'" in code
        definitions[_WHOLE].code.append(ast.dump(tree))
        definitions[_WHOLE].uses += [_Unit(module, name) for name in definitions]
        return dict(definitions)

    def _imports(self, node: ast.AST, package: str) -> Iterator[tuple[str, str, _Unit | None]]:
        """Each name that an import binds, what it stands for, and its place in the library."""
        if not isinstance(node, ast.Import | ast.ImportFrom):
            return
        source = ""
        if isinstance(node, ast.ImportFrom):
            base = [package.rsplit(".", node.level - 1)[0]] if node.level else []
            source = ".".join(filter(None, [*base, node.module]))
        for alias in node.names:
            name = alias.asname or alias.name.partition(".")[0]
            target = f"{source}.{alias.name}".lstrip(".")
            if target.partition(".")[0] != "geld":
                yield name, target, None
            elif not source or self._file(target):
                yield name, target, _Unit(target, _WHOLE)
            else:
                yield name, target, _Unit(source, alias.name)


def _drop_docstrings(tree: ast.Module) -> None:
    for node in ast.walk(tree):
        if isinstance(body := getattr(node, "body", None), list):
            body[:] = [
                each
                for each in body
                if not (isinstance(each, ast.Expr) and isinstance(each.value, ast.Constant))
            ]


def _top_level(body: Iterable[ast.stmt]) -> Iterator[ast.stmt]:
    """Without what only a type checker reads."""
    for statement in body:
        match statement:
            case ast.If(test=ast.Name(id="TYPE_CHECKING")):
                yield from statement.orelse
            case _:
                yield statement


def _bound(statement: ast.stmt) -> list[str]:
    """The names that a statement defines, unless it may do more than that."""
    match statement:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return [name]
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return [name]
    return []


def _names(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


def _declared_kind(statement: ast.stmt) -> str | None:
    for line in statement.body if isinstance(statement, ast.ClassDef) else ():
        match line:
            case ast.AnnAssign(target=ast.Name(id="kind"), value=ast.Constant(value=str(kind))):
                return kind
    return None


def _assets(module: Path, source: str) -> list[str]:
    """Checksums of the data files beside a module that it names, and of those in plain folders."""
    files = []
    for path in module.parent.glob("[!._]*"):
        if path.is_file() and path.suffix != ".py" and f'"{path.name}"' in source:
            files.append(path)
        elif path.is_dir() and path.name != "bundle" and not (path / "__init__.py").exists():
            files += [file for file in path.rglob("[!.]*") if "__pycache__" not in file.parts]
    return [file_checksum(file) for file in sorted(files) if file.is_file()]
