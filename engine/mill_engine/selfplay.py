"""Plays many games between two policies and counts them, making no Python object per game."""

from array import array
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from mill_common.errors import InputError
from mill_engine import bits
from mill_engine.color import OUTCOMES, Color, Outcome
from mill_engine.playout import MutablePosition
from mill_engine.position import Position
from mill_engine.search.policy import Policy
from mill_engine.search.policy_bot import deadline, passed
from mill_engine.symmetry import symmetries
from mill_engine.variant import packed

SAMPLE = 1000  # the first games, among which the distinct ones are counted
OPENING_TRIES = 10_000


class Played(NamedTuple):
    number: int
    seed: int
    moves: tuple[str, ...]
    outcome: Outcome


@dataclass(frozen=True)
class SelfPlayCounts:
    """What a batch of games leaves. Its size does not grow with the number of games.

    In `first_moves` a result is 0 for White's win, 1 for a draw and 2 for Black's win.
    """

    outcomes: Counter[Outcome] = field(default_factory=Counter)
    lengths: Counter[int] = field(default_factory=Counter)
    first_moves: Counter[tuple[str, int]] = field(default_factory=Counter)
    shapes: frozenset[int] = frozenset()  # the sampled games' hashes, up to symmetry
    sampled: int = 0
    kept: tuple[Played, ...] = ()

    def __add__(self, other: "SelfPlayCounts") -> "SelfPlayCounts":
        """The counts of both, and none of the kept games."""
        return SelfPlayCounts(
            self.outcomes + other.outcomes,
            self.lengths + other.lengths,
            self.first_moves + other.first_moves,
            self.shapes | other.shapes,
            self.sampled + other.sampled,
        )

    @property
    def games(self) -> int:
        return self.lengths.total()

    @property
    def turns(self) -> int:
        return sum(turns * games for turns, games in self.lengths.items())

    def won_by(self, winner: Color | None) -> int:
        """The games that this side won, or for None the draws."""
        return sum(games for outcome, games in self.outcomes.items() if outcome.winner is winner)


class SelfPlayBatch:
    """Game n, counted from 0, has the seed `bits.stream(seed, n)` and is the one that a `Duel`
    would play with it. So any range of games can be played anywhere, in any order.

    Each game begins with `opening_turns` random turns, drawn again if they finish it. The first
    `keep` games are handed back whole.
    """

    def __init__(
        self, white: Policy, black: Policy, start: Position, opening_turns: int, keep: int
    ) -> None:
        variant = start.variant
        self.white = white
        self.black = black
        self.random = type(white) is Policy and type(black) is Policy
        self.opening_turns = opening_turns
        self.keep = keep
        self.codec = packed(variant).codec
        self.start = MutablePosition(start)
        self.game = MutablePosition(start)
        stretches = 4 * variant.pieces + 1  # each ends with a placement or a removal
        self.longest = stretches * (packed(variant).rules.quiet_limit + 1)
        self.line_items = array("i", [0]) * self.longest
        self.line = bits.ints(self.line_items)
        self.image_items = array("i")  # for each symmetry, where the 32 points and NOWHERE go
        for symmetry in symmetries(variant):
            self.image_items.extend(symmetry + (bits.NOWHERE,) * (33 - len(symmetry)))
        self.images = bits.ints(self.image_items)
        if not bits.compiled():
            self.results = [0] * 14  # by ending, then by the side left to move
            self.firsts = [0] * 12288  # by the first move's source and target, then by result

    def play(self, seed: int, games: range, seconds: float) -> SelfPlayCounts:
        """Plays the games in order, and may stop early, after at least one, once time is up."""
        stop = deadline(float("inf"), seconds)
        between_checks = 63 if bits.compiled() and self.white.instant and self.black.instant else 0
        length_items = array("Q", [0]) * (self.longest + 1)
        self.lengths = bits.words(length_items)
        for index in range(14):
            self.results[index] = 0
        for index in range(12288):
            self.firsts[index] = 0
        sample = SAMPLE
        shapes = []
        kept = []
        first = games.start
        end = games.stop
        for number in range(first, end):
            game_seed = bits.stream(seed, number)
            turns = self._game(game_seed, number < sample or number < self.keep)
            game = self.game
            result = 2 - 2 * game.state.side if game.ending <= bits.MILL else 1
            self.lengths[turns] += 1
            self.results[2 * game.ending + game.state.side] += 1
            self.firsts[3 * bits.step(self.line[0]) + result] += 1
            if number < sample:
                shapes.append(self._shape(turns))
            if number < self.keep:
                kept.append(self._played(number, game_seed, turns))
            if (number - first) & between_checks == between_checks and passed(stop):
                break
        return self._tally(length_items, shapes, kept)

    def _game(self, seed: int, recorded: bool) -> int:
        """Plays a new `game` and returns its length. `line` gets at least the first move."""
        game = self.game
        turns = self._open(seed)
        if not self.random:
            self.white.new_game()
            self.black.new_game()
        while game.ending == bits.ONGOING:
            if turns and self.random and not recorded:
                return game.play_out(seed, turns)
            policy = self.black if game.state.side else self.white
            self.line[turns] = policy.choose(game, bits.stream(seed, turns), 1e9)
            game.play(self.line[turns])
            turns += 1
        return turns

    def _open(self, seed: int) -> int:
        game = self.game
        tries = 0
        while True:
            game.copy_from(self.start)
            turns = 0
            while turns < self.opening_turns and game.ending == bits.ONGOING:
                draw = bits.stream(seed, turns)
                self.line[turns] = game.rules.pick(game.state, draw)
                game.play(self.line[turns])
                turns += 1
            if game.ending == bits.ONGOING:
                return turns
            seed = bits.stream(seed, 1 << 30)
            tries += 1
            if tries == OPENING_TRIES:
                raise InputError(
                    f"random games are nearly always over within {self.opening_turns} turns; "
                    "use fewer opening turns"
                )

    def _shape(self, turns: int) -> int:
        """A hash of the game in `line` that its rotations and reflections share."""
        least = 0
        for at in range(0, len(self.image_items), 33):
            hashed = 0
            for turn in range(turns):
                move = self.line[turn]
                move = bits.pack(
                    self.images[at + bits.source(move)],
                    self.images[at + bits.target(move)],
                    self.images[at + bits.removed(move)],
                )
                hashed = bits.stream(hashed, move)
            if at == 0 or hashed < least:
                least = hashed
        return least

    def _played(self, number: int, seed: int, turns: int) -> Played:
        moves = tuple([self.codec.move(self.line[turn])._text for turn in range(turns)])
        return Played(number, seed, moves, _outcome(self.game.state.side, self.game.ending))

    def _tally(
        self, lengths: "array[int]", shapes: list[int], kept: list[Played]
    ) -> SelfPlayCounts:
        outcomes: Counter[Outcome] = Counter()
        for index in range(2, 14):
            outcomes[_outcome(index % 2, index // 2)] += self.results[index]
        firsts: Counter[tuple[str, int]] = Counter()
        for index in range(12288):
            if self.firsts[index]:
                step = self.codec.move(bits.removing(index // 3, bits.NOWHERE))
                firsts[step._text, index % 3] = self.firsts[index]
        lasted = Counter({turns: games for turns, games in enumerate(lengths) if games})
        return SelfPlayCounts(
            +outcomes, lasted, firsts, frozenset(shapes), len(shapes), tuple(kept)
        )


def _outcome(side: int, ending: int) -> Outcome:
    outcome = OUTCOMES[side][ending]
    assert outcome is not None
    return outcome
