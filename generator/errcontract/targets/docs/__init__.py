"""The `docs` target: one page, as Markdown and as self-contained HTML."""

from errcontract.contract import Contract
from errcontract.diagnostics import Report
from errcontract.targets.docs import as_html, as_markdown, catalog, envelope, recovery, snippets
from errcontract.targets.docs.blocks import Paragraph, Section
from errcontract.views.decisions import Decisions
from errcontract.views.samples import Samples


def render(contract: Contract, report: Report) -> dict[str, str]:
    """The two files."""
    samples, decide = Samples(contract), Decisions(contract)
    parts = {
        "Results": envelope.results(contract, samples),
        "Fields": envelope.fields(contract),
        "Categories": envelope.categories(contract, samples),
        "Recovery": recovery.recovery(contract),
        "Decisions": recovery.decisions(contract, decide),
        "Raising and handling": snippets.usage(contract, samples),
    }
    if contract.errors:
        parts["Catalog"] = catalog.catalog(contract, samples, decide)
    sections = [
        Section(title.lower().replace(" ", "-"), title, list(part)) for title, part in parts.items()
    ]
    about = [
        *contract.description.split("\n\n"),
        contract.version and f"Version {contract.version}",
    ]
    lead = [Paragraph(each.strip()) for each in about if each]
    return {
        "index.md": as_markdown.page(contract.name, lead, sections),
        "index.html": as_html.page(contract.name, lead, sections),
    }
