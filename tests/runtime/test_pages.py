import pytest

from support import prints_what_it_says


@pytest.mark.parametrize("page", ["docs/reading.md", "docs/sending.md"])
def test_the_examples(page, orders, tmp_path):
    prints_what_it_says(page, orders.package.parent, tmp_path)
