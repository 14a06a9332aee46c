"""Includes point one way, down the folders of docs/architecture.md, and make no circle."""

import graphlib
import re

import support

TABLE = (support.ROOT / "docs/architecture.md").read_text().split("\n## ")[1]
LAYERS = [re.findall(r"`([\w/]+/)`", row) for row in re.findall(r"^\| (`.*?) \|", TABLE, re.M)]
SOURCES = {
    path.relative_to(support.ROOT).as_posix(): path.read_text()
    for layer in LAYERS
    for folder in layer
    for path in (support.ROOT / folder).rglob("*")
    if path.suffix in {".c", ".h", ".inc", ".cu", ".cuh", ".cl", ".cpp", ".hpp"}
}
# The public header's types serve every layer, and it includes nothing of ours.
INCLUDES = {
    name: set(re.findall(r'^#include "(.*/.*)"', text, re.M)) - {"include/tealeaf.h"}
    for name, text in SOURCES.items()
}


def layer_of(name):
    """That of the deepest folder which holds it."""
    folders = {folder: n for n, layer in enumerate(LAYERS) for folder in layer}
    return folders[max((folder for folder in folders if name.startswith(folder)), key=len)]


def test_no_file_includes_one_from_a_higher_layer():
    assert len(LAYERS) > 10 and len(SOURCES) > 200
    upwards = [
        (a, b) for a, others in INCLUDES.items() for b in others if layer_of(b) < layer_of(a)
    ]
    assert not upwards


def test_no_modules_include_one_another_in_a_circle():
    """A module is a source file and its header."""
    needs = {}
    for name, others in INCLUDES.items():
        module = name.rsplit(".")[0]
        needs.setdefault(module, set()).update(
            {other.rsplit(".")[0] for other in others} - {module}
        )
    assert len(list(graphlib.TopologicalSorter(needs).static_order())) >= len(needs)
