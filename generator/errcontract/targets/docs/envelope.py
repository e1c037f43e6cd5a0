"""The sections on results, fields and categories."""

from collections.abc import Iterator

from errcontract.contract import Contract
from errcontract.languages import python
from errcontract.targets.docs.blocks import (
    Block,
    Code,
    Examples,
    Heading,
    Line,
    Paragraph,
    Table,
    joined,
    prose,
)
from errcontract.targets.docs.fields import field_table, json_listing
from errcontract.views.samples import Samples


def results(contract: Contract, samples: Samples) -> Iterator[Block]:
    """The three states of a result, with an example of each."""
    yield Paragraph(
        "A call ends in one of three ways: it failed, it found nothing, or it has data. "
        "Never read a failure as an empty result, or partial results as complete."
    )
    failure = samples.in_context(next(iter(contract.categories)))
    for title, text, sample in (
        ("A failure", "The call could not do its work, and the envelope says why.", failure),
        (
            "An empty result",
            "The call worked and found nothing. This is no error, so it is not retried.",
            samples.success(empty=True),
        ),
        ("Data", "The call worked.", samples.success(empty=False)),
    ):
        yield from (Heading(title), Paragraph(text))
        if sample:
            yield json_listing(sample)


def fields(contract: Contract) -> Iterator[Block]:
    """The fields of a failure and of a success."""
    yield Paragraph("An optional field is left out, and is not null unless its type says so.")
    for title, shape in (("A failure", contract.envelope), ("A success", contract.success)):
        if shape.fields:
            others = f"Other keys are {'refused' if shape.closed else 'accepted and kept'}."
            yield Heading([f"{title}: ", Code(shape.type_name)])
            yield Paragraph(joined([shape.description, others], " "))
            yield field_table(shape, "Field")


def categories(contract: Contract, samples: Samples) -> Iterator[Block]:
    """The categories, and which of the classifier's kinds of failure each covers."""
    rows: list[list[Line]] = [
        [
            Code(name),
            each.description,
            Code(each.recovery),
            "yes" if each.retryable else "no",
            ", ".join(kind for kind, home in contract.category_of_kind.items() if home == name),
            Code(python.class_name(each.type_name)),
        ]
        for name, each in contract.categories.items()
    ]
    yield Table(("Category", "Meaning", "Recovery", "Retryable", "Covers", "Exception"), rows)
    yield Paragraph(
        prose(
            "Retryable is the default for whoever raises the failure. Covers lists the kinds from "
            "the built-in classifier, which sorts raw exceptions and HTTP responses, that go to "
            "the category. A category that a reader does not know reads as {}.",
            Code(contract.fallback),
        )
    )
    found = filter(None, map(samples.category, contract.categories))
    yield Examples("An example of each category", list(map(json_listing, found)))
