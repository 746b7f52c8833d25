import pytest
from shipping import postage, total


def test_a_letter():
    assert postage(20) == 200


def test_a_heavy_parcel():
    assert postage(1500) == 500


@pytest.mark.parametrize(("grams", "cents"), [(20, 400), (1500, 1000)])
def test_abroad(grams, cents):
    assert postage(grams, is_abroad=True) == cents


def test_no_weight():
    with pytest.raises(ValueError):
        postage(0)


class TestTotals:
    def test_a_few(self):
        assert total([20, 20]) == 400

    def test_a_discount(self):
        assert total([20] * 10) == 1800

    def test_every_size_of_order(self):
        for count in range(500):
            assert total([20] * count) <= 200 * count
