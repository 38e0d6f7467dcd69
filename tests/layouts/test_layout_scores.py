from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from inklay import InputError, layouts
from inklay.layouts import Layout, LayoutSet
from inklay.metrics.detection import Detections, average_precisions
from inklay.metrics.layout_match import LayoutIndex


def page(labels, *boxes):
    return Layout(tuple(labels), boxes, (100, 100))


def random_page(rng, count):
    corners = rng.uniform(0, 50, (count, 2))
    return page(
        rng.choice(["a", "b"], count),
        *np.hstack([corners, corners + rng.uniform(1, 50, (count, 2))]),
    )


def scores(samples, real, training=()):
    sets = (LayoutSet.of(pages) for pages in (samples, real, training))
    return layouts.score(*sets)["samples"]


def test_tidiness_is_what_a_pencil_gives():
    crossing = page("aaa", (0, 0, 20, 20), (10, 0, 30, 20), (30, 0, 50, 20))
    row = scores([crossing], [crossing])
    assert (row.overlap, row.iou) == approx((0.02, 1 / 3))
    assert (row.alignment, row.column_alignment) == approx((0.05 + 0.05 + 0.1, 0.1 + 0.1 + 0.2))


def test_the_coarse_grid_can_make_neighbours_overlap():
    stacked = page("aa", (0, 0, 100, 12), (0, 12, 100, 24))
    row = scores([stacked], [stacked])
    assert row.overlap == row.grid_overlap == 0
    stacked = page("aa", (0, 0, 100, 11.5), (0, 11.5, 100, 23))
    assert scores([stacked], [stacked]).grid_overlap == approx(1 / 31)


def test_distances_compare_class_shares_and_box_numbers():
    real = page("ab", (0, 0, 20, 20), (0, 50, 20, 70))
    row = scores([page("aa", (10, 0, 30, 20), (10, 50, 30, 70))], [real])
    assert (row.w_class, row.w_bbox) == approx((1, 0.1 / 4))


def test_docsim_weighs_area_distance_and_class():
    box = page("a", (0, 0, 20, 20))
    assert layouts.docsim(box, box) == approx(0.2)
    assert layouts.docsim(box, page("a", (30, 40, 50, 60))) == approx(0.2 * 2**-0.5)
    assert layouts.docsim(box, page("a", (0, 0, 40, 20))) == approx(0.2 * 2**-0.5)
    assert layouts.docsim(box, page("b", (0, 0, 20, 20))) == layouts.docsim(box, page("")) == 0


def slow_docsim(first, second):
    def weight(i, j):
        a, b = first.unit_boxes[i], second.unit_boxes[j]
        size_a, size_b = a[2:] - a[:2], b[2:] - b[:2]
        far = np.hypot(*(a[:2] + size_a / 2 - b[:2] - size_b / 2)) + 2 * abs(size_a - size_b).sum()
        same = first.labels[i] == second.labels[j]
        return same * min(size_a.prod(), size_b.prod()) ** 0.5 * 2**-far

    if len(first) > len(second):
        return slow_docsim(second, first)
    matchings = permutations(range(len(second)), len(first))
    return max(np.mean([weight(*pair) for pair in enumerate(way)]) for way in matchings)


@given(st.integers(0, 10**6))
def test_the_pruned_search_finds_what_trying_every_matching_finds(seed):
    rng = np.random.default_rng(seed)
    query, real = random_page(rng, 2), [random_page(rng, n) for n in (1, 2, 2, 2, 3, 3, 4)]
    best = max(slow_docsim(query, other) for other in real[:-1])
    assert LayoutIndex(real).nearest(query).docsim == approx(best, abs=1e-6)


def test_repeated_samples_match_one_real_layout():
    rng = np.random.default_rng(0)
    real = [random_page(rng, count) for count in (2, 5, 8)]
    assert scores(real, real).unique_matches == 3
    assert scores([real[0]] * 3, real).unique_matches == 1


def test_a_shifted_and_shuffled_layout_is_a_copy_and_a_changed_one_is_not():
    rng = np.random.default_rng(0)
    large, small = random_page(rng, 6), random_page(rng, 5)
    shifted = replace(large, boxes=large.boxes + 7).select(range(5, -1, -1))
    changed = replace(large, boxes=large.boxes + 3 * np.eye(6, 4))
    assert scores([shifted, changed, small], [large], [large, small]).copies == 0.5


def test_sets_without_a_common_class_are_not_scored():
    with pytest.raises(InputError, match="no class in common"):
        scores([page("a", (0, 0, 9, 9))], [page("b", (0, 0, 9, 9))])


def test_average_precision_counts_a_second_guess_at_one_box_as_false():
    left, right = (0, 0, 40, 40), (50, 0, 90, 40)
    guesses = Detections(page("aaab", left, left, right, left), np.array([0.9, 0.8, 0.7, 0.9]))
    truth = page("aabc", left, right, (0, 0, 40, 90), left)
    assert average_precisions([guesses], [truth]) == approx({"a": (1 + 2 / 3) / 2, "b": 0, "c": 0})


def test_real_pages_score_as_in_the_paper(shared):
    real = layouts.load(shared / "layouts/publaynet/test.json.gz")
    row = layouts.score(replace(real, layouts=real.layouts[:1]), real)["real"]
    assert (row.grid_iou, row.grid_overlap) == approx((0.048, 0.007), rel=0.25)
    assert row.grid_alignment == approx(0.353, abs=0.025)
