"""The page as one self-contained HTML file."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from html import escape

from errcontract.rendering import NOTICE, render, templates_folder
from errcontract.targets.docs import blocks
from errcontract.targets.docs.blocks import Block, Line, Section, Span

_STEP_HEIGHT = 84
_LINE_HEIGHT = 18


def page(title: str, lead: Sequence[Block], sections: Sequence[Section]) -> str:
    """The whole file."""
    filters = any(isinstance(each, blocks.Catalog) for s in sections for each in s.blocks)
    return render(
        "docs/index.html.jinja",
        notice=NOTICE,
        title=title,
        style=_asset("page.css"),
        script=_asset("filter.js") if filters else "",
        lead=_joined(lead),
        sections=[(each.anchor, each.title, _joined(each.blocks)) for each in sections],
    )


def _asset(name: str) -> str:
    return (templates_folder() / "docs" / name).read_text(encoding="utf-8")


def _joined(content: Sequence[Block]) -> str:
    return "\n".join([_block(each) for each in content])


def _block(block: Block) -> str:
    if isinstance(block, blocks.Paragraph):
        return f"<p>{_line(block.text)}</p>"
    if isinstance(block, blocks.Table):
        return _table(block)
    if isinstance(block, blocks.Facts):
        rows = [f"<dt>{label}</dt><dd>{_line(text)}</dd>" for label, text in block.rows]
        return f"<dl>{''.join(rows)}</dl>"
    if isinstance(block, blocks.Examples):
        return f"<details><summary>{block.title}</summary>\n{_joined(block.listings)}\n</details>"
    if isinstance(block, blocks.Listing):
        text = escape(blocks.visible(block.text), quote=False)
        return f'<pre data-language="{block.language}"><code>{text}</code></pre>'
    if isinstance(block, blocks.Heading):
        named = f' id="{block.anchor}"' if block.anchor else ""
        return f"<h3{named}>{_line(block.text)}</h3>"
    return "\n".join(_flow(block) if isinstance(block, blocks.Flow) else _catalog(block))


def _table(table: blocks.Table) -> str:
    """Each cell carries its column's title, for the narrow layout that stacks them."""
    head = "".join([f'<th scope="col">{each}</th>' for each in table.head])
    row = (
        "<tr>" + "".join([f'<td data-label="{each}">{{}}</td>' for each in table.head]) + "</tr>\n"
    )
    body = "".join([row.format(*map(_line, cells)) for cells in table.rows])
    return f"<table><thead><tr>{head}</tr></thead><tbody>\n{body}</tbody></table>"


def _catalog(catalog: blocks.Catalog) -> Iterator[str]:
    categories = dict.fromkeys(_attribute(each.category) for each in catalog.entries)
    options = "".join(f'<option value="{each}">{each}</option>' for each in categories)
    yield (
        '<div id="filter" role="search" hidden><label>Search <input type="search"></label>\n'
        f'<label>Category <select><option value="">All</option>{options}</select></label>\n'
        "<output></output></div>"
    )
    for entry in catalog.entries:
        title = blocks.link("code", entry.code)
        yield f'<article id="{title.anchor}" data-category="{_attribute(entry.category)}">'
        yield f"<h3>{_span(title)}</h3>\n{_joined(entry.blocks)}\n</article>"


def _attribute(text: str) -> str:
    return escape(blocks.one_line(text))


def _flow(flow: blocks.Flow) -> Iterator[str]:
    told = "".join(f"{' '.join(question)} Then {action}. " for question, action in flow.steps)
    bottom = len(flow.steps) * _STEP_HEIGHT
    yield f'<svg role="img" aria-label="{told}Otherwise {flow.otherwise}."'
    yield f' viewBox="-1 -1 362 {bottom + 34}">'
    for index, (question, action) in enumerate(flow.steps):
        yield f'<g transform="translate(0 {index * _STEP_HEIGHT})">'
        yield '<rect width="228" height="52" rx="6"/>'
        for row, text in enumerate(question):
            offset = _LINE_HEIGHT * (2 * row + 1 - len(question)) // 2
            yield f'<text x="114" y="{31 + offset}">{text}</text>'
        yield '<path d="M228 26h47l-6-4m6 4l-6 4M114 52v31l-4-6m4 6l4-6"/>'
        yield '<text class="edge" x="249" y="19">yes</text>'
        yield f'<text class="edge" x="130" y="72">no</text>{_action(action, 276, 10)}</g>'
    yield f"{_action(flow.otherwise, 72, bottom)}</svg>"


def _action(name: str, x: int, y: int) -> str:
    box = f'<rect class="{name}" x="{x}" y="{y}" width="84" height="32" rx="16"/>'
    return f'{box}<text x="{x + 42}" y="{y + 21}">{name}</text>'


def _line(line: Line) -> str:
    return "".join(map(_span, line)) if isinstance(line, list) else _span(line)


@lru_cache(maxsize=4096)
def _span(span: Span) -> str:
    if isinstance(span, str):
        return escape(blocks.one_line(span), quote=False)
    code = f"<code>{_span(span.text)}</code>"
    return f'<a href="#{span.anchor}">{code}</a>' if span.anchor else code
