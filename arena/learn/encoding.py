"""Positions as arrays and turns as numbered actions, for one variant."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from arena.records.tournament import VariantLike, find_variant
from mill_common import checks
from mill_common.errors import InputError, UsageError, WrongTypeError
from mill_common.words import shorten
from mill_engine import bits
from mill_engine.errors import IllegalMoveError
from mill_engine.move import Move
from mill_engine.position import Position
from mill_engine.stepping import EXTRA_FEATURES, Encoder, memory_features
from mill_engine.symmetry import symmetries
from mill_engine.variant import packed

Floats = NDArray[np.float32]
Flags = NDArray[np.bool_]
ActionPolicy = ArrayLike | Callable[[Floats, Flags], ArrayLike]


class Symmetry(NamedTuple):
    """A turning or mirroring of the board, as permutations to index with.

    The image of a row is `observation[features]`, `mask[actions]` and `images[action]`.
    """

    features: NDArray[np.intp]
    actions: NDArray[np.intp]
    images: NDArray[np.intp]


class Encoding:
    """A turn is one action, or two if it removes a piece. The numbering is stable.

    Where a method takes `after`, that is the first action of a turn whose removal is now due.
    """

    def __init__(self, variant: VariantLike) -> None:
        self.variant = find_variant(variant)
        self._encoder = Encoder(self.variant)
        self._codec = packed(self.variant).codec
        self.feature_count: int = self._encoder.features
        self.action_count: int = self._encoder.actions

    @cached_property
    def feature_names(self) -> tuple[str, ...]:
        """What each number of an observation stands for."""
        points = self.variant.points
        held = (f"{side} {point}" for side in ("own", "opponent's") for point in points)
        memory = (f"{kind} {'-'.join(at)}".rstrip() for kind, at in memory_features(self.variant))
        return (*held, *EXTRA_FEATURES, *memory)

    @cached_property
    def action_names(self) -> tuple[str, ...]:
        """`d2` places, `xd2` removes, and `d2-d3` slides or flies."""
        points = self.variant.points
        steps = (f"{source}-{target}" for source in points for target in points)
        return (*points, *(f"x{point}" for point in points), *steps)

    @cached_property
    def symmetries(self) -> tuple[Symmetry, ...]:
        """All that the board and the rules have, the identity first."""
        found = []
        points, memory = self.variant.points, memory_features(self.variant)
        first = self.feature_count - len(memory)
        places = {feature: at for at, feature in enumerate(memory, first)}
        for symmetry in symmetries(self.variant):
            image, size = np.array(symmetry), len(symmetry)
            sides = np.concatenate([image, size + image])
            moved = {point: points[at] for point, at in zip(points, symmetry, strict=True)}
            rest = (places[kind, tuple(sorted(moved[it] for it in at))] for kind, at in memory)
            features = np.array([*sides, *range(2 * size, first), *rest])
            actions = np.concatenate([sides, ((2 + image[:, None]) * size + image).ravel()])
            found.append(Symmetry(np.argsort(features), np.argsort(actions), actions))
        return tuple(found)

    def observe(
        self,
        position: Position | Iterable[Position],
        after: int | Iterable[int | None] | None = None,
    ) -> Floats:
        """The position as the side to move sees it, or a row for each of several."""
        positions, pendings = self._rows(position, after)
        out = np.zeros((len(positions), self.feature_count), np.float32)
        self._encoder.observe(out, positions, pendings)
        return out.reshape(-1) if isinstance(position, Position) else out

    def mask(
        self,
        position: Position | Iterable[Position],
        after: int | Iterable[int | None] | None = None,
    ) -> Flags:
        """True for each legal action, or a row for each of several positions."""
        positions, pendings = self._rows(position, after)
        out = np.zeros((len(positions), self.action_count), np.bool_)
        self._encoder.mask(out.view(np.uint8), positions, pendings)
        return out.reshape(-1) if isinstance(position, Position) else out

    def to_actions(self, move: Move | str) -> tuple[int, ...]:
        """The one or two actions of a turn."""
        code = self._codec.code(move)
        if code == bits.NO_MOVE:
            raise IllegalMoveError(f"{move} names a point that {self.variant} does not have")
        first = self._encoder.first_action(code)
        if bits.removed(code) == bits.NOWHERE:
            return (first,)
        return first, self._encoder.points + bits.removed(code)

    def to_move(self, position: Position, action: int, after: int | None = None) -> Move | None:
        """The turn that a legal action completes, or None if a removal must follow it."""
        [position], [pending] = self._rows([position], [after])
        code = self._advance(position, pending, action)
        if after is None and bits.removed(code) != bits.NOWHERE:
            return None
        return self._codec.move(code)

    def choose(
        self, position: Position, policy: ActionPolicy, rng: np.random.Generator | None = None
    ) -> Move:
        """The turn that a policy plays.

        `policy(observation, mask)` gives a score for each action, or one action; it is asked again
        for a removal. An array of scores will do in its place. The best legal action is taken, or
        with `rng` one is drawn, with the scores as weights.
        """
        if not isinstance(position, Position):
            raise WrongTypeError.of("a move is chosen in a Position", position)
        if position.outcome is not None:
            raise InputError("the game is over, so there is no move to choose")
        after = None
        while True:
            mask = self.mask(position, after)
            answer = policy
            if callable(answer):
                answer = answer(self.observe(position, after), mask.copy())
            action = self._pick(answer, mask, rng)
            if move := self.to_move(position, action, after):
                return move
            after = action

    def __repr__(self) -> str:
        sizes = f"{self.feature_count} features, {self.action_count} actions"
        return f"<Encoding of {self.variant}: {sizes}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Encoding, (self.variant,)

    def _pick(self, answer: ArrayLike, mask: Flags, rng: np.random.Generator | None) -> int:
        scores = np.asarray(answer)
        if scores.ndim == 0 and scores.dtype.kind in "iu":
            return int(scores)
        if scores.size != self.action_count or scores.dtype.kind not in "biuf":
            raise UsageError(
                f"a policy gives an action or {self.action_count} scores, "
                f"not {scores.dtype.name} of shape {scores.shape}"
            )
        legal = np.flatnonzero(mask)
        weights = scores.ravel()[legal].astype(float)
        if np.isnan(weights).any():
            raise UsageError("the policy's score for a legal action is NaN")
        if rng is None:
            return int(legal[weights.argmax()])
        if weights.min() < 0 or not 0 < weights.sum() < np.inf:
            raise UsageError(
                "with rng the scores are weights: none may be negative or infinite, "
                "and some legal action needs one above 0"
            )
        return int(rng.choice(legal, p=weights / weights.sum()))

    def _rows(self, given: object, after: object) -> tuple[list[Position], list[int]]:
        """The checked positions, and the pending move of each."""
        if isinstance(given, Position):
            given, after = [given], [after]
        if isinstance(given, str) or not isinstance(given, Iterable):
            raise WrongTypeError.of("give a Position or several", given)
        positions = list(given)
        for position in positions:
            if not isinstance(position, Position):
                raise WrongTypeError.of("give a Position or several", position)
            if position.variant is not self.variant and position.variant != self.variant:
                raise UsageError(f"the encoding is of {self.variant}, not of {position.variant}")
        if after is None:
            return positions, [bits.NO_MOVE] * len(positions)
        firsts = list(after) if isinstance(after, Iterable) else None
        if firsts is None or len(firsts) != len(positions):
            raise UsageError("for several positions, after has an action or None for each")
        return positions, list(map(self._pending, positions, firsts))

    def _pending(self, position: Position, after: int | None) -> int:
        if after is None:
            return bits.NO_MOVE
        code = self._advance(position, bits.NO_MOVE, after)
        if bits.removed(code) == bits.NOWHERE:
            raise UsageError(f"no removal follows action {after} ({self.action_names[after]})")
        return code

    def _advance(self, position: Position, pending: int, action: int) -> int:
        if not checks.is_whole(action):
            checks.whole("an action", action, 0, self.action_count - 1)
        if not 0 <= action < self.action_count:
            raise IllegalMoveError(
                f"there is no action {shorten(str(action))}; "
                f"they go from 0 to {self.action_count - 1}"
            )
        code = self._encoder.advance_from(position, pending, int(action))
        if code != bits.NO_MOVE:
            return code
        due = ""
        if pending != bits.NO_MOVE:
            first = self.action_names[self._encoder.first_action(pending)]
            due = f", where a removal is due after {first}"
        name = self.action_names[action]
        raise IllegalMoveError(f'action {action} ({name}) is not legal in "{position}"{due}')
