"""The layers of docs/maintaining.md, and what a library must never do to its host."""

import ast
from pathlib import Path

import tuckaway
import tuckaway_cache

PACKAGE = Path(tuckaway.__file__).parent
LAYERS = [
    *("_runtime", "_calls", "_model", "_config", "_text", "_result", "_billing", "_conversation"),
    *("_providers", "_recordings", "_retrieve", "_telemetry", "_holdout", "_stats", "_originals"),
    *("_forget", "_announcer", "_sender", "_request_sender", "_session"),
    *("_wrap", "_compressor", "_report", "_adapters", "_cli"),
]


def imports_of(file):
    """The dotted names that a module imports, relative to the package where they are inside it."""
    folder = file.relative_to(PACKAGE.parent).parts[1:-1] if PACKAGE in file.parents else ()
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = folder[: len(folder) - node.level + 1] if node.level else ()
            yield from (".".join(filter(None, (*base, node.module, alias.name))) for alias in node.names)


def test_a_layer_imports_only_from_those_before_it():
    upward = []
    for file in PACKAGE.rglob("*.py"):
        layer = file.relative_to(PACKAGE).parts[0].removesuffix(".py")
        if layer.startswith("_") and not layer.startswith("__"):
            later = LAYERS[LAYERS.index(layer) + 1 :]
            upward += [(file.name, name) for name in imports_of(file) if name.split(".")[0] in later]
    # The one exception imports nothing, so any layer may raise it.
    assert [pair for pair in upward if pair[1] != "_model.errors.TuckawayError"] == []


def test_the_cache_stands_alone():
    names = {name for file in Path(tuckaway_cache.__file__).parent.glob("*.py") for name in imports_of(file)}
    assert {name.split(".")[0] for name in names} & {"tuckaway", "tuckaway_bench", "sqlite3"} == {"sqlite3"}


def test_the_library_leaves_its_hosts_threads_and_collector_alone():
    library = [file for file in PACKAGE.rglob("*.py") if "_cli" not in file.parts and file.stem != "__main__"]
    assert [file.name for file in library if {"gc", "ctypes"} & set(imports_of(file))] == []
