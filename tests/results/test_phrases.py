"""Figures as they are printed."""

from hardtack.results.phrases import figures, percent


def test_a_share_near_none_or_all_has_no_more_digits_than_it_needs():
    shares = 0.0001, 0.9999, 0.999, 0.99999, 0.00002, 1e-7, 1.0
    said = "0.01%", "99.99%", "99.9%", "99.999%", "0.002%", "0.00001%", "100%"
    assert tuple(map(percent, shares)) == said


def test_a_change_that_rounds_to_nothing_has_no_sign():
    assert figures("starved", -0.002, -0.04, 0.036) == ["0", "-4", "+4"]
