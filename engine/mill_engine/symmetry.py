"""A board's symmetries, derived from its lines."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from mill_engine import bits
from mill_engine.variant import Variant, packed

MAX_SYMMETRIES = 256
Symmetries = tuple[tuple[int, ...], ...]


@lru_cache(maxsize=64)
def symmetries(variant: Variant) -> Symmetries:
    """Every renumbering of the points that keeps neighbours, mills and limits, the identity first.

    Point i goes to `symmetry[i]`, and they form a group. A board with more than MAX_SYMMETRIES,
    such as one whose points are all joined, is treated as having only the identity.
    """
    found = sorted(islice(_search(variant), MAX_SYMMETRIES + 1))
    if len(found) > MAX_SYMMETRIES:
        return (tuple(range(len(variant.points))),)
    index = variant.points.index
    barred = {tuple(map(index, turn.split("-"))) for turn in variant.barred_first_turns}
    return tuple(it for it in found if {tuple(it[at] for at in turn) for turn in barred} == barred)


def start_symmetries(variant: Variant) -> Symmetries:
    """The symmetries that also keep the start position. One with a past keeps only the first."""
    white, black = packed(variant).start[:2]
    if any(packed(variant).start.remembering(bits.FIRST, 0).memory):
        return symmetries(variant)[:1]
    holders = [(white >> at & 1, black >> at & 1) for at in range(len(variant.points))]
    return tuple(
        symmetry
        for symmetry in symmetries(variant)
        if all(holders[at] == holders[image] for at, image in enumerate(symmetry))
    )


def point_classes(variant: Variant) -> dict[str, tuple[str, ...]]:
    """For each point, the sorted points that are equivalent to it in the start position."""
    keeping = start_symmetries(variant)
    return {
        point: tuple(sorted({variant.points[symmetry[at]] for symmetry in keeping}))
        for at, point in enumerate(variant.points)
    }


def _search(variant: Variant) -> Iterator[tuple[int, ...]]:
    index = variant.points.index
    near = [frozenset(map(index, variant.neighbours[point])) for point in variant.points]
    mills = {frozenset(map(index, mill)) for mill in variant.mills if variant.mill != "none"}
    through = [[mill for mill in mills if at in mill] for at in range(len(near))]
    special = (*variant.homes, variant.enter_beside_opponent)
    kind = [
        (len(near[at]), len(through[at]), *(point in points for points in special))
        for at, point in enumerate(variant.points)
    ]
    order: list[int] = []
    while len(order) < len(near):  # the most constrained point next, so that dead ends show early
        rest = [at for at in range(len(near)) if at not in order]
        order.append(max(rest, key=lambda at: (len(near[at].intersection(order)), kind[at])))
    image: dict[int, int] = {}

    def fits(at: int) -> bool:
        return all((b in near[at]) == (image[b] in near[image[at]]) for b in image) and all(
            frozenset(image[b] for b in mill) in mills for mill in through[at] if mill <= set(image)
        )

    def extend() -> Iterator[tuple[int, ...]]:
        if len(image) == len(near):
            yield tuple(image[at] for at in range(len(near)))
            return
        at = order[len(image)]
        for candidate in sorted(set(order).difference(image.values())):
            if kind[candidate] == kind[at]:
                image[at] = candidate
                if fits(at):
                    yield from extend()
                del image[at]

    return extend()
