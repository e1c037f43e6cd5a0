"""The page as Markdown."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from errcontract.languages import markdown
from errcontract.rendering import NOTICE
from errcontract.targets.docs import blocks
from errcontract.targets.docs.blocks import Block, Line, Section, Span


def page(title: str, lead: Sequence[Block], sections: Sequence[Section]) -> str:
    """The whole file."""
    contents = "\n".join(f"- [{each.title}](#{each.anchor})" for each in sections)
    parts = [f"<!-- {NOTICE} -->", f"# {_line(title)}", *_blocks(lead), contents]
    for each in sections:
        parts += [f'## <a id="{each.anchor}"></a>{each.title}', *_blocks(each.blocks)]
    return "\n\n".join(parts) + "\n"


def _blocks(content: Sequence[Block]) -> Iterator[str]:
    for block in content:
        if isinstance(block, blocks.Paragraph):
            yield _line(block.text)
        elif isinstance(block, blocks.Table):
            yield markdown.table(block.head, (map(_line, row) for row in block.rows))
        elif isinstance(block, blocks.Facts):
            yield "\n".join([f"- **{label}:** {_line(text)}" for label, text in block.rows])
        elif isinstance(block, blocks.Examples):
            yield f"{block.title}:"
            yield from _blocks(block.listings)
        elif isinstance(block, blocks.Listing):
            yield markdown.code_block(blocks.visible(block.text), block.language)
        elif isinstance(block, blocks.Heading):
            anchor = f'<a id="{block.anchor}"></a>' if block.anchor else ""
            yield f"### {anchor}{_line(block.text)}"
        elif isinstance(block, blocks.Flow):
            yield _flow(block)
        else:
            for entry in block.entries:
                heading = blocks.Heading(blocks.Code(entry.code), blocks.anchor("code", entry.code))
                yield from _blocks([heading, *entry.blocks])


def _flow(flow: blocks.Flow) -> str:
    lines = ["flowchart TD"]
    for index, (question, action) in enumerate(flow.steps):
        lines.append(f'  q{index}["{" ".join(question)}"] -- yes --> a{index}(["{action}"])')
        lines.append(f"  q{index} -- no --> q{index + 1}")
    lines.append(f'  q{len(flow.steps)}(["{flow.otherwise}"])')
    return markdown.code_block("\n".join(lines), "mermaid")


def _line(line: Line) -> str:
    return "".join(map(_span, line)) if isinstance(line, list) else _span(line)


@lru_cache(maxsize=4096)
def _span(span: Span) -> str:
    if isinstance(span, str):
        return markdown.text(blocks.one_line(span))
    code = markdown.code(blocks.one_line(span.text))
    return f"[{code}](#{span.anchor})" if span.anchor else code
