import pytest

from tuckaway._report.borrowing import is_blind

TREE = "/srv/shop/checkout/\n  cart_total.py\n  tax_rules.py"


@pytest.mark.parametrize(
    "path", ["shop/checkout/tax_rules.py", "./shop/checkout/tax_rules.py", "/srv/shop/checkout/tax_rules.py"]
)
def test_a_path_that_a_tree_shows_needs_no_retrieve(path):
    assert not is_blind([path], [TREE])


def test_a_path_that_is_not_shown_needs_one():
    assert is_blind(["/srv/shop/checkout/refunds.py"], [TREE])
