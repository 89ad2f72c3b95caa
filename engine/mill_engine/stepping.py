"""Positions as rows of numbers, turns as numbered actions, and many games that step at once.

The numbering must never change. A turn is one action, or two if it removes a piece. With n points,
numbered as in `Variant.points`:

    actions   place on t: t      remove r: n + r      go from s to t: 2n + sn + t
    features  own points (n), the opponent's (n), those of EXTRA_FEATURES, and last those
              of `memory_features`, which most variants do without

`pending` is the packed first half of a turn whose removal is still to come, or NO_MOVE. The arrays
that are written to must hold zeros.
"""

from array import array
from collections.abc import Sequence
from typing import Any

from mill_common.errors import InputError
from mill_engine import bits
from mill_engine.notation import FrozenState, names
from mill_engine.playout import MutablePosition
from mill_engine.position import Position, from_state
from mill_engine.search.policy import Policy
from mill_engine.variant import Variant, packed

EXTRA_FEATURES = ("own hand", "opponent's hand", "removing", "quiet turns")
ALTERNATE = -1  # in place of the caller's side
START_TRIES = 10_000


def memory_features(variant: Variant) -> list[tuple[str, tuple[str, ...]]]:
    """What the rules need besides the pieces: each feature's kind, and the points it is about."""
    points = [(point,) for point in variant.points]
    mills = [names(variant.points, mill) for mill in packed(variant).mills]
    blocks: list[tuple[str, Sequence[tuple[str, ...]]]] = []
    if variant.marks:
        blocks.append(("marked", points))
    for side in ("own", "opponent's"):
        if variant.one_time_mills:
            blocks.append((f"{side} spent", mills))
        if variant.bar_mill_return:
            blocks += [(f"{side} last from", points), (f"{side} last to", points)]
    if variant.barred_first_turns:
        blocks.append(("first turn", [()]))
    if variant.homes:
        blocks.append(("playing Black", [()]))
    return [(kind, about) for kind, block in blocks for about in block]


class Encoder:
    def __init__(self, variant: Variant) -> None:
        self.rules = packed(variant).rules
        self.points = len(variant.points)
        self.features = 2 * self.points + len(EXTRA_FEATURES) + len(memory_features(variant))
        self.actions = self.points * (self.points + 2)
        self.pieces = float(variant.pieces)
        self.barred_first = bool(variant.barred_first_turns)
        self.homes = bool(variant.homes)

    def first_action(self, move: int) -> int:
        """The action that begins a packed move."""
        if bits.source(move) == bits.NOWHERE:
            return bits.target(move)
        return (2 + bits.source(move)) * self.points + bits.target(move)

    def advance(self, state: bits.State, pending: int, action: int) -> int:
        """The packed move that an action completes, or NO_MOVE if the action is illegal.

        For an action that leaves a removal to come, it is the move with any one of its removals.
        """
        if action < 0 or action >= self.actions:
            return bits.NO_MOVE
        number = action  # 32 bits divide more quickly
        block = number // self.points
        point = number % self.points
        if (block == 1) != (pending != bits.NO_MOVE):
            return bits.NO_MOVE
        if block == 1:
            move = bits.removing(pending, point)
        else:
            move = bits.pack(block - 2 if block else bits.NOWHERE, point, bits.NOWHERE)
            if self.rules.is_legal(state, move):
                return move
            if not self.rules.can_take(state.opp):
                return bits.NO_MOVE
            move = bits.removing(move, bits.lowest(self.rules.removable(state.opp)))
        return move if self.rules.is_legal(state, move) else bits.NO_MOVE

    def write_features(self, out: Any, row: int, state: bits.State, pending: int) -> None:
        points = self.points
        own, own_hand = state.own, state.own_hand
        if pending == bits.NO_MOVE:
            limit = state.quiet + self.rules.quiet_left(state)
            out[row, 2 * points + 3] = state.quiet / limit
        else:
            own = bits.own_after(own, pending)
            own_hand = bits.hand_after(own_hand, pending)
            out[row, 2 * points + 2] = 1
        out[row, 2 * points] = own_hand / self.pieces
        out[row, 2 * points + 1] = state.opp_hand / self.pieces
        held = state.opp
        self._write_set(out, row, 0, held << points | own)
        if self.features > 2 * points + 4:
            self._write_memory(out, row, state, pending)

    def _write_memory(self, out: Any, row: int, state: bits.State, pending: int) -> None:
        """As `memory_features` lists it. A pending move has spent its mill, and is the last one."""
        later = bits.copy(state)
        if pending != bits.NO_MOVE:
            self.rules.apply(state, pending, later)
        at = 2 * self.points + 4
        if self.rules.marks:
            self._write_set(out, row, at, state.memory[bits.MARKED])
            at += self.points
        for index in range(2):
            side = state.side ^ index
            if self.rules.one_time_mills:
                self._write_set(out, row, at, later.memory[bits.SPENT + side])
                at += self.rules.total_mills
            if self.rules.bar_mill_return:
                last = later.memory[bits.LAST + side]
                if last:
                    out[row, at + bits.source(last)] = 1
                    out[row, at + self.points + bits.target(last)] = 1
                at += 2 * self.points
        if self.barred_first:
            out[row, at] = later.memory[bits.FIRST]
            at += 1
        if self.homes:
            out[row, at] = state.side

    def _write_set(self, out: Any, row: int, at: int, held: int) -> None:
        while held:
            out[row, at + bits.lowest(held)] = 1
            held &= held - 1

    def write_mask(self, out: Any, row: int, state: bits.State, pending: int) -> None:
        """For an unfinished game."""
        points = self.points
        if pending != bits.NO_MOVE:
            rest = self.rules.removable(state.opp)
            while rest:
                out[row, points + bits.lowest(rest)] = 1
                rest &= rest - 1
            return
        steps = [0, 0, 0, 0, 0]
        closing = [0, 0, 0, 0, 0]
        first = [0, 0, 0, 0, 0]
        for group in range(self.rules._survey(state, steps, closing, first)):
            rest = steps[group]
            while rest:
                move = self.rules.codes[first[group] + bits.lowest(rest)]
                out[row, self.first_action(move)] = 1
                rest &= rest - 1

    def observe(self, out: Any, positions: list[Position], pendings: list[int]) -> None:
        """`write_features` for each position, and for a caller in Python."""
        for row in range(len(positions)):
            at = positions[row]
            self.write_features(out, row, at._state, pendings[row])

    def mask(self, out: Any, positions: list[Position], pendings: list[int]) -> None:
        """`write_mask` likewise. A finished game has no legal action."""
        for row in range(len(positions)):
            at = positions[row]
            if at._ending == bits.ONGOING:
                self.write_mask(out, row, at._state, pendings[row])

    def advance_from(self, at: Position, pending: int, action: int) -> int:
        """`advance` likewise."""
        if at._ending != bits.ONGOING:
            return bits.NO_MOVE
        return self.advance(at._state, pending, action)


class SteppedGames:
    """Many games that advance by one action each, making no Python object per game.

    Each slot plays one game after another, or without `restarts` keeps a finished one. A slot has
    a stream of random numbers of its own, and the opponent forgets between turns, so what happens
    in one slot has no bearing on another.

    The caller plays both sides, or one: against the `opponent`, or against one `outside`, whose
    actions go through `check` and `step` too, once `list_waiting` has picked its slots.
    """

    def __init__(
        self,
        start: Position,
        count: int,
        opponent: Policy | None,
        side: int,
        opening_turns: int,
        outside: bool = False,
        restarts: bool = True,
    ) -> None:
        self.variant = start.variant
        self.encoder = Encoder(start.variant)
        self.count = self.total = count
        self.opponent = opponent
        self.side = side
        self.opening_turns = opening_turns
        self.outside = outside
        self.restarts = restarts
        self.tries = START_TRIES
        self.start = MutablePosition(start)
        self.games = [MutablePosition(start) for _ in range(count)]
        self.arrays = [array(kind, [0]) * count for kind in "iiiiiQ"]
        self.pendings = bits.ints(self.arrays[0])
        self.moves = bits.ints(self.arrays[1])  # what `check` made of the actions
        self.sides = bits.ints(self.arrays[2])  # the caller's, against an opponent
        self.listed = bits.ints(self.arrays[3])  # the first `total` are the slots to act in
        self.unplayed = bits.ints(self.arrays[4])  # 1 until the caller has acted in that game
        self.draws = bits.words(self.arrays[5])  # the last random number
        self._list_all()

    def reset(self, seed: int) -> None:
        for slot in range(self.count):
            self.draws[slot] = bits.stream(seed, slot)
            self.sides[slot] = (slot + 1) % 2
        self.begin_anew()

    def begin_anew(self) -> None:
        """Each slot goes on to its next game."""
        self._list_all()
        for slot in range(self.count):
            self.pendings[slot] = bits.NO_MOVE
            self._begin(slot, self.games[slot])

    def list_waiting(self) -> list[int]:
        """Picks the slots where the opponent outside is to act; or all, and then returns none."""
        self.total = 0
        for slot in range(self.count):
            game = self.games[slot]
            if game.state.side != self.sides[slot] and game.ending == bits.ONGOING:
                self.listed[self.total] = slot
                self.total += 1
        slots = list(self.arrays[3][: self.total])
        if not slots:
            self._list_all()
        return slots

    def _list_all(self) -> None:
        self.total = self.count
        for slot in range(self.count):
            self.listed[slot] = slot

    def check(self, actions: Any) -> int:
        """The index of the first action that is illegal, or -1. It changes no game."""
        for row in range(self.total):
            slot = self.listed[row]
            game = self.games[slot]
            self.moves[row] = self.encoder.advance(game.state, self.pendings[slot], actions[row])
            if self.moves[row] == bits.NO_MOVE:
                return row
        return -1

    def step(self, rewards: Any, endings: Any, finals: Any) -> None:
        """Takes the actions that `check` has just passed.

        The arrays have a row for each slot, which is written where a game ends: for the caller's
        side, or else the reward for the side that acted, and the features for the other.
        """
        has_side = self.outside or self.opponent is not None
        for row in range(self.total):
            slot = self.listed[row]
            move = self.moves[row]
            if self.pendings[slot] == bits.NO_MOVE and bits.removed(move) != bits.NOWHERE:
                self.pendings[slot] = move
                continue
            self.pendings[slot] = bits.NO_MOVE
            game = self.games[slot]
            own = self.sides[slot] if has_side else game.state.side
            if game.state.side == own:
                self.unplayed[slot] = 0
            if game.play(move) == bits.ONGOING and self.opponent is not None:
                self._reply(slot, game)
            if game.ending == bits.ONGOING:
                continue
            if self.unplayed[slot]:
                self._deal(slot, game)
                continue
            if game.ending <= bits.MILL:
                rewards[slot] = -1 if game.state.side == own else 1
            endings[slot] = game.ending
            self._write_last(finals, slot, game, has_side and game.state.side != own)
            if self.restarts:
                self._begin(slot, game)

    def _write_last(self, out: Any, slot: int, game: MutablePosition, swapped: bool) -> None:
        """Unlike the other arrays, this one need not hold zeros."""
        state = bits.copy(game.state)
        if swapped:
            state.own, state.opp = game.state.opp, game.state.own
            state.own_hand, state.opp_hand = game.state.opp_hand, game.state.own_hand
            state.side = 1 - game.state.side
        for index in range(self.encoder.features):
            out[slot, index] = 0
        self.encoder.write_features(out, slot, state, bits.NO_MOVE)

    def show(self, observations: Any, masks: Any, players: Any) -> None:
        """A row for each slot to act in."""
        for row in range(self.total):
            slot = self.listed[row]
            game = self.games[slot]
            pending = self.pendings[slot]
            self.encoder.write_features(observations, row, game.state, pending)
            if game.ending == bits.ONGOING:
                self.encoder.write_mask(masks, row, game.state, pending)
            players[row] = game.state.side

    def state(self, slot: int) -> tuple[Position, int]:
        """The position at the start of the turn, with its history, and the pending move."""
        game = self.games[slot]
        boards = [game.boards[index] for index in range(game.length - 1)]
        history = [(board & 0xFFFFFFFF, board >> 32) for board in boards if board]
        return from_state(self.variant, game.rules.freeze(game.state), history), self.pendings[slot]

    def save(self) -> tuple[list[Any], list[Any]]:
        """All that changes, for `restore`."""
        saved = []
        for slot in range(self.count):
            game = self.games[slot]
            boards = [game.boards[index] for index in range(game.length)]
            saved.append((tuple(game.rules.freeze(game.state)), game.ending, boards))
        return [list(numbers) for numbers in self.arrays], saved

    def restore(self, arrays: list[Any], saved: list[Any]) -> None:
        """Into games that were made with the same arguments."""
        for numbers, values in zip(self.arrays, arrays, strict=True):
            for slot in range(self.count):
                numbers[slot] = values[slot]
        self._list_all()
        for slot in range(self.count):
            game = self.games[slot]
            frozen, game.ending, boards = saved[slot]
            game.state = bits.blank()
            game.rules.thaw(FrozenState(*frozen), game.state)
            game._forget()
            for board in boards:
                game._visit(board)

    def _begin(self, slot: int, game: MutablePosition) -> None:
        self.sides[slot] = self.side if self.side >= 0 else 1 - self.sides[slot]
        self.unplayed[slot] = 1
        self._deal(slot, game)

    def _deal(self, slot: int, game: MutablePosition) -> None:
        """Starts a game. One that ends before the caller's first turn is passed over."""
        for _ in range(self.tries):
            game.copy_from(self.start)
            turns = 0
            while turns < self.opening_turns and game.ending == bits.ONGOING:
                game.play(game.rules.pick(game.state, self.draw(slot)))
                turns += 1
            waits = self.opponent is not None and game.state.side != self.sides[slot]
            if waits and game.ending == bits.ONGOING:
                self._reply(slot, game)
            if game.ending == bits.ONGOING:
                return
        raise self.never_begins()

    def never_begins(self) -> InputError:
        return InputError(
            f"games of {self.variant} are nearly always over before your first turn"
            + ("; use fewer opening turns" if self.opening_turns else "")
        )

    def _reply(self, slot: int, game: MutablePosition) -> None:
        assert self.opponent is not None
        self.opponent.new_game()
        game.play(self.opponent.choose(game, self.draw(slot), 1e9))

    def draw(self, slot: int) -> int:
        """The slot's next random number."""
        self.draws[slot] = bits.stream(self.draws[slot], 0)
        return self.draws[slot]
