"""Many games that advance by one action each, making no Python object per game."""

from array import array
from typing import Any

from mill_common.errors import InputError
from mill_engine import bits
from mill_engine.position import Position, from_state
from mill_engine.search.policy import Policy
from mill_engine.stepping.encoder import Encoder
from mill_engine.walk import MutablePosition

ALTERNATE = -1  # in place of the caller's side
START_TRIES = 10_000


class SteppedGames:
    """Each slot plays one game after another. Without an `opponent` the caller plays both sides.

    A slot has a stream of random numbers of its own, and the opponent forgets between turns, so
    what happens in one slot has no bearing on another.
    """

    def __init__(
        self, start: Position, count: int, opponent: Policy | None, side: int, opening_turns: int
    ) -> None:
        self.variant = start.variant
        self.encoder = Encoder(start.variant)
        self.count = count
        self.opponent = opponent
        self.side = side
        self.opening_turns = opening_turns
        self.tries = START_TRIES
        self.start = MutablePosition(start)
        self.walks = [MutablePosition(start) for _ in range(count)]
        self.arrays = [array(kind, [0]) * count for kind in "iiiQ"]
        self.pendings = bits.ints(self.arrays[0])
        self.moves = bits.ints(self.arrays[1])  # what `check` made of the actions
        self.sides = bits.ints(self.arrays[2])  # the caller's, against an opponent
        self.draws = bits.words(self.arrays[3])  # the last random number

    def reset(self, seed: int) -> None:
        for slot in range(self.count):
            self.draws[slot] = bits.stream(seed, slot)
            self.sides[slot] = (slot + 1) % 2
            self.pendings[slot] = bits.NO_MOVE
            self._begin(slot, self.walks[slot])

    def check(self, actions: Any) -> int:
        """The first slot whose action is illegal, or -1. It changes no game."""
        for slot in range(self.count):
            walk = self.walks[slot]
            self.moves[slot] = self.encoder.advance(
                walk.own, walk.opp, walk.own_hand, self.pendings[slot], actions[slot]
            )
            if self.moves[slot] == bits.NO_MOVE:
                return slot
        return -1

    def step(self, rewards: Any, done: Any) -> None:
        """Takes the actions that `check` has just passed. A reward is for the side that acted."""
        for slot in range(self.count):
            move = self.moves[slot]
            if self.pendings[slot] == bits.NO_MOVE and bits.removed(move) != bits.NOWHERE:
                self.pendings[slot] = move
                continue
            self.pendings[slot] = bits.NO_MOVE
            walk = self.walks[slot]
            actor = walk.side
            if walk.play(move) == bits.ONGOING and self.opponent is not None:
                self._reply(slot, walk)
            if walk.ending != bits.ONGOING:
                if walk.ending <= bits.MILL:
                    rewards[slot] = -1 if walk.side == actor else 1
                done[slot] = 1
                self._begin(slot, walk)

    def show(self, observations: Any, masks: Any, players: Any) -> None:
        for slot in range(self.count):
            walk = self.walks[slot]
            pending = self.pendings[slot]
            own = walk.own
            opp = walk.opp
            self.encoder.write_features(
                observations, slot, own, opp, walk.own_hand, walk.opp_hand, walk.quiet, pending
            )
            self.encoder.write_mask(masks, slot, own, opp, walk.own_hand, pending)
            players[slot] = walk.side

    def state(self, slot: int) -> tuple[Position, int]:
        """The position at the start of the turn, with its history, and the pending move."""
        walk = self.walks[slot]
        boards = [walk.boards[index] for index in range(walk.length - 1)]
        history = [(board & 0xFFFFFFFF, board >> 32) for board in boards]
        state = (walk.own, walk.opp, walk.own_hand, walk.opp_hand, walk.side, walk.quiet)
        return from_state(self.variant, state, history), self.pendings[slot]

    def _begin(self, slot: int, walk: MutablePosition) -> None:
        """Starts a game. One that ends before the caller's first turn is passed over."""
        self.sides[slot] = self.side if self.side >= 0 else 1 - self.sides[slot]
        for _ in range(self.tries):
            walk.copy_from(self.start)
            turns = 0
            while turns < self.opening_turns and walk.ending == bits.ONGOING:
                walk.play(walk.rules.pick(walk.own, walk.opp, walk.own_hand, self._draw(slot)))
                turns += 1
            waits = self.opponent is not None and walk.side != self.sides[slot]
            if waits and walk.ending == bits.ONGOING:
                self._reply(slot, walk)
            if walk.ending == bits.ONGOING:
                return
        raise InputError(
            f"games of {self.variant} are nearly always over before your first turn"
            + ("; use fewer opening turns" if self.opening_turns else "")
        )

    def _reply(self, slot: int, walk: MutablePosition) -> None:
        assert self.opponent is not None
        self.opponent.new_game()
        walk.play(self.opponent.choose(walk, self._draw(slot), 1e9))

    def _draw(self, slot: int) -> int:
        self.draws[slot] = bits.stream(self.draws[slot], 0)
        return self.draws[slot]
