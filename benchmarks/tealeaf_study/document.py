"""A report's blocks, and their forms in Markdown and HTML. All text in them is plain."""

import base64
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path

from tealeaf_study.figures import MISSING

STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; margin: 2em auto; max-width: 92em; padding: 0 1em;
       color: #1c1c1c; background: white; overflow-wrap: break-word }
h2 { margin-top: 1.6em; font-size: 1.2em }
h1 + p { font-size: 1.15em }
p, .suspect { max-width: 62rem }
.suspect { background: #fff6e0; border-left: 4px solid #d98e00; padding: 0.6em 0.9em;
           box-sizing: border-box }
.suspect ul { margin: 0.3em 0 0; padding-left: 1.2em }
img { max-width: 100% }
summary { cursor: pointer; margin: 0.6em 0 }
.scroll { overflow-x: auto; margin: 1em 0 }
table { border-collapse: collapse; font-size: 0.9em; font-variant-numeric: tabular-nums }
th, td { padding: 0.3em 0.7em; border-bottom: 1px solid #ddd; text-align: left }
th { background: #f2f4f2; vertical-align: bottom }
.figure, .right { text-align: right }
.short { white-space: nowrap }
.long { min-width: 11em }
.failed { color: #b00020; font-weight: 600 }
"""


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 2


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: list[list[str]]
    folded_under: str = ""  # a page shows only these words at first


@dataclass(frozen=True)
class Picture:
    png: Path  # with an SVG and a PDF beside it
    title: str
    narrow_svg: bytes = b""  # with its panels one above another, for a phone


@dataclass(frozen=True)
class Bullets:
    title: str
    items: Sequence[str]


Block = str | Heading | Table | Picture | Bullets


def table(header: Sequence[str], rows: Iterable[Sequence[object]], folded_under: str = "") -> Table:
    """Short rows are filled out."""
    padded = [[*map(str, row), *[MISSING] * (len(header) - len(row))] for row in rows]
    return Table(header, padded, folded_under)


def _escaped(text: object) -> str:
    return re.sub(r"([\\|*`<>\[\]&$~]|\b_|_\b)", r"\\\1", " ".join(str(text).split()))


def markdown_row(cells: Iterable[object]) -> str:
    return "| " + " | ".join(map(_escaped, cells)) + " |"


def as_markdown(block: Block) -> str:
    match block:
        case Heading(text, level):
            return f"{'#' * level} {_escaped(text)}"
        case Table(header, rows):
            rule = "|" + "---|" * len(header)
            return "\n".join([markdown_row(header), rule, *map(markdown_row, rows)])
        case Picture(png):
            return f"![{png.stem}]({png.name})"
        case Bullets(title, items):
            return "\n".join([f"**{_escaped(title)}**\n", *(f"- {_escaped(i)}" for i in items)])
    return _escaped(block)


def as_text(block: Block) -> str:
    """Sentences, for a terminal."""
    if isinstance(block, Bullets):
        return "\n".join(f"{block.title}: {item}" for item in block.items)
    return str(block)


def _svg_address(svg: bytes) -> str:
    return f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"


def _html_picture(block: Picture) -> str:
    wide = _svg_address(block.png.with_suffix(".svg").read_bytes())
    narrow = f'<source media="(max-width: 44em)" srcset="{_svg_address(block.narrow_svg)}">'
    image = f'<img alt="{escape(block.title)}" src="{wide}">'
    return f"<div><picture>{narrow * bool(block.narrow_svg)}{image}</picture></div>"


def _is_figure(text: str) -> bool:
    return bool(re.fullmatch(r"[-+]?[\d.,]*( ?[^\s\d]{1,4})?", text)) and not text[:1].isalpha()


def _html_cell(text: str) -> str:
    kind = "failed" if text.startswith("FAILED") else "figure" if _is_figure(text) else "text"
    kind += " long" if len(text) > 24 else " short"
    return f'<td class="{kind}">{escape(text)}</td>'


def _html_table(block: Table) -> str:
    def heading(column: int, name: str) -> str:
        cells = [row[column] for row in block.rows if row[column] != MISSING]
        is_of_figures = not cells or any(map(_is_figure, cells))
        return f'<th class="{"right" if is_of_figures else "text"}">{escape(name)}</th>'

    lines = ["".join(heading(*column) for column in enumerate(block.header))]
    lines += ["".join(map(_html_cell, row)) for row in block.rows]
    rows = "".join(f"<tr>{line}</tr>\n" for line in lines)
    shown = f'<div class="scroll"><table>\n{rows}</table></div>'
    if not block.folded_under:
        return shown
    return f"<details><summary>{escape(block.folded_under)}</summary>{shown}</details>"


def as_html(block: Block) -> str:
    match block:
        case Heading(text, level):
            return f"<h{level}>{escape(text)}</h{level}>"
        case Table():
            return _html_table(block)
        case Picture():
            return _html_picture(block)
        case Bullets(title, items):
            listed = "".join(f"<li>{escape(item)}</li>" for item in items)
            return f'<div class="suspect"><strong>{escape(title)}</strong><ul>{listed}</ul></div>'
    return f"<p>{escape(block)}</p>"


def write_markdown(path: Path, title: str, blocks: Sequence[Block]) -> None:
    text = "\n\n".join(map(as_markdown, [Heading(title, 1), *blocks]))
    path.write_text(text + "\n", encoding="utf-8")


def write_pages(stem: Path, title: str, blocks: Sequence[Block]) -> list[Path]:
    """The HTML page needs no other file."""
    markdown, page = stem.with_suffix(".md"), stem.with_suffix(".html")
    write_markdown(markdown, title, blocks)
    lines = [
        '<!DOCTYPE html>\n<html lang="en">\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>TeaLeaf: {escape(title)}</title>\n<style>{STYLE}</style>",
        *map(as_html, [Heading(title, 1), *blocks]),
        "</html>\n",
    ]
    page.write_text("\n".join(lines), encoding="utf-8")
    return [markdown, page]
