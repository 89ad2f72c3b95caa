"""Exact values and perfect play under the two draw rules, which the tables ignore.

Those rules only ever turn a result into a draw, so a drawn entry is always right. A result stands
if the winner can force it without running past the quiet limit and without entering a *barred*
position: one whose next occurrence would end the game. Nothing else about repetition matters,
since a winner never needs to visit a position twice.

The entry nearly always settles that. Its stretch says whether the quiet limit leaves room, and
best play makes the code or the stretch fall on every turn, so it meets no position that is further
from the end. A table that was solved under the quiet limit also vouches for every later stretch.
What remains is searched, with a fixed effort.

Values are the codes of `tablebase`, with -1 where no table has the position and -2 where the search
could not tell the table's result from a draw.
"""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from mill_engine import bits
from mill_engine.move import Move
from mill_engine.playout import MutablePosition
from mill_engine.position import Position
from mill_engine.rules import Rules
from mill_engine.search.policy import Policy
from mill_engine.solving import packing, plan
from mill_engine.solving.graph import StateGraph
from mill_engine.solving.index import indexer_for
from mill_engine.solving.plan import LENGTHS, STRETCHES, Key, Material
from mill_engine.solving.tablebase import DamagedTableError, MaterialTable, StoredTable, Tablebase
from mill_engine.symmetry import symmetries
from mill_engine.variant import Variant, packed

_DEPTH = 300
EFFORT_PER_PROBE = 200_000
EFFORT_IN_BULK = 2_000  # where many positions are valued, and long searches would take most time
_EFFORT_PER_TURN = 20_000  # a few milliseconds


class Judge:
    """Values the position that it last looked at, and the moves from there. For one thread.

    Unless games are `held` to the draw rules, it goes by the tables alone. No table with fewer than
    `min_pieces_over_limit` pieces in all, hands included, has a stretch that is longer than the
    quiet limit. It searches about `effort` turns at most for one position and all its moves.
    """

    def __init__(
        self,
        rules: Rules,
        tablebase: Tablebase,
        min_pieces_over_limit: int,
        held: bool,
        effort: int,
    ) -> None:
        self.most_effort = effort
        self.held = held
        self.rules = rules
        self.tablebase = tablebase
        self.min_pieces_over_limit = min_pieces_over_limit
        self.proved: dict[tuple[int, ...], int] = {}  # the fewest turns left that proved enough
        self.tried: dict[tuple[int, ...], int] = {}  # the most that are failing in this round
        if not bits.compiled():  # of each barred position that is won or lost
            self.barred_boards = [0] * 1002  # the side to move now comes first
            self.barred_turns = [0] * 1002  # 1 if the other side is to move in it
            self.barred_codes = [0] * 1002
            self.barred_stretches = [0] * 1002
        self.unsure = self.progress = False

    def look(self, game: MutablePosition) -> None:
        """Turns to this position. The game must stay as it is while it is being valued."""
        self.game = game
        self.listed = False
        self.effort = self.most_effort

    def value(self) -> int:
        if self.game.ending != bits.ONGOING:
            return int(self.game.ending <= bits.MILL)
        return self._settle(self.game.state, 0, False)

    def table_after(self, move: int, resists: bool) -> int:
        """The opponent's code after a legal move, draw rules aside, as `_distance` gives it."""
        after = bits.blank()
        self.rules.apply(self.game.state, move, after)
        return self._distance(after, resists)

    def value_after(self, move: int) -> int:
        """The opponent's value after a legal move."""
        after = bits.blank()
        self.rules.apply(self.game.state, move, after)
        return self._settle(after, 1, not bits.is_quiet(move))

    def _distance(self, after: bits.State, resists: bool) -> int:
        """The code after a turn. Where that counts no turns, it is raised by the stretch left.

        The stretch of a win is slow to find, and matters only to a mover who `resists` a loss.
        """
        code = self.tablebase.code(after)
        if code > packing.UNTIMED and after.quiet and (resists or code & 1):
            return code + 2 * self.tablebase.stretch(after)
        return code

    def _list_barred(self) -> None:
        game = self.game
        self.listed = True
        self.barred = 0
        self.proved.clear()
        for index in range(game.length if self.rules.repetitions else 0):
            board = game.boards[index]
            seen = 1
            for earlier in range(index & 1, index, 2):
                seen += game.boards[earlier] == board
            if board and seen == self.rules.repetitions - 1:
                odd = (game.length - 1 - index) & 1
                state = bits.copy(game.state)
                state.opp = board >> 32
                state.own = board ^ bits.both(0, state.opp)
                if odd:
                    state.own_hand, state.opp_hand = game.state.opp_hand, game.state.own_hand
                    state.side = 1 - state.side
                code = self.tablebase.code(state)
                if code > 0:
                    self.barred_boards[self.barred] = _board_of_root(state, odd)
                    self.barred_turns[self.barred] = odd
                    self.barred_codes[self.barred] = code
                    self.barred_stretches[self.barred] = self.tablebase.stretch(state)
                    self.barred += 1

    def _obstacles(self, state: bits.State, turn: int, code: int, stretch: int) -> int:
        """What the barred positions mean for this one, `turn` turns ahead.

        Bit 0: one may lie on the way that lowers the code. Bit 1: on the way that lowers the
        stretch. Bit 2: this is one. To lie on a way, it must be nearer the end by as many turns as
        it takes to move the pieces there.
        """
        found = 0
        board = _board_of_root(state, turn)
        for index in range(self.barred):
            odd = (self.barred_turns[index] + turn) & 1
            if (self.barred_codes[index] + odd + code) & 1:
                continue  # the other side wins there
            astray = board & ~self.barred_boards[index]
            second = bits.count(astray >> 32)
            first = bits.count(astray) - second
            mover, other = (second, first) if turn & 1 else (first, second)
            turns = max(2 * mover - 1, 2 * other)
            turns += (turns + odd) & 1
            if turns == 0 and not bits.is_fleeting(state):
                found |= 4 if turn else 0
                continue
            if self.barred_codes[index] + turns <= code:
                found |= 1
            if self.barred_stretches[index] + turns <= stretch:
                found |= 2
        return found

    def _settle(self, state: bits.State, odd: int, fresh: bool) -> int:
        """The value of a state that is `odd` turns ahead; `fresh` after a conversion.

        A round of search takes a position that it is still working on to fail. That is proved
        right only by a round that proves nothing new.
        """
        code = self.tablebase.code(state)
        if code <= 1 or not self.held:
            return code
        if not self.listed:
            self._list_barred()
        while True:
            self.tried.clear()
            self.unsure = False
            self.progress = False
            if self._stands(state, odd, fresh):
                return code
            if self.effort <= 0 or not self.progress:
                return -2 if self.unsure or self.progress else 0

    def _stands(self, state: bits.State, turn: int, fresh: bool) -> bool:
        """Whether the table's win or loss is proved to hold, `turn` turns ahead."""
        code = self.tablebase.code(state)
        left = self.rules.quiet_left(state)
        if code == 1 or self._is_clear(state, turn, fresh, packing.UNTIMED):
            return True
        stretch = self.tablebase.stretch(state)
        if stretch > left:
            return False
        obstacles = 0 if fresh else self._obstacles(state, turn, code, stretch)
        if obstacles & 4:
            return False
        hands = state.own_hand + state.opp_hand
        later = bits.count(state.own | state.opp) + hands - (hands == 0)
        if not obstacles & 2 and (
            later < self.min_pieces_over_limit or self.tablebase.looks_ahead(state)
        ):
            return True
        if code - 1 <= min(left, self.rules.endgame_limit) and not obstacles & 1:
            return True

        memory = self.rules.memory_key(state)
        key = (state.own, state.opp, state.own_hand, state.opp_hand, memory, turn & 1, fresh)
        if self.proved.get(key, left + 1) <= left:
            return True
        if self.tried.get(key, 0) >= left:
            return False
        if self.effort <= 0 or turn > _DEPTH:
            self.unsure = True
            return False
        self.tried[key] = left
        if not bits.compiled():
            moves = [0] * 1344
        total = self.rules.generate(state, moves, 0)
        self.effort -= total
        wins = code & 1 == 0
        after = bits.blank()
        options = []
        for index in range(total):
            self.rules.apply(state, moves[index], after)
            if not wins and after.quiet and self._is_clear(after, turn + 1, fresh, stretch - 1):
                continue
            distance = self._distance(after, not wins)
            if distance & 1 or not wins:
                order = distance if wins else -distance
                options.append((order, after.own, after.opp, after.opp_hand, moves[index]))
        options.sort()
        stands = not wins
        for option in options:
            self.rules.apply(state, option[4], after)
            stands = self._stands(after, turn + 1, fresh or after.quiet == 0)
            if stands == wins:
                break
        if stands:
            self.proved[key] = left
            self.progress = True
        return stands

    def _is_clear(self, state: bits.State, turn: int, fresh: bool, most: int) -> bool:
        """Whether it is a win that stands whatever its omitted stretch is, up to `most`."""
        most = min(most, self.tablebase.omitted_stretch(state))
        if not 0 <= most <= self.rules.quiet_left(state):
            return False
        return fresh or not self._obstacles(state, turn, packing.WIN, most) & 6

    def best_moves(self) -> list[int]:
        """The shortest wins, or else the draws, or else the longest losses.

        The position must be unfinished and in the tables. A result that may be a draw ranks between
        the two, and a plain draw above one that leans on a draw rule to escape a loss.
        """
        game = self.game
        if not bits.compiled():
            moves = [0] * 1344
        hopes = []
        resists = self.tablebase.value(game.state) == packing.LOSS
        for index in range(self.rules.generate(game.state, moves, 0)):
            table = self.table_after(moves[index], resists)
            hopes.append((-_rank(table, table if table & 1 else 0), index, table))
        hopes.sort()
        best = -(1 << 20)
        found: list[int] = []
        for hope, index, table in hopes:
            if -hope < best:
                break
            rank = _rank(table, self.value_after(moves[index])) if table else 0
            if rank > best:
                best = rank
                found = []
            if rank == best:
                found.append(moves[index])
        return found

    def follow(
        self, game: MutablePosition, moves: list[int], first: int
    ) -> list[tuple[int, int, int, int]] | None:
        """Plays legal moves in the game, and values those from index `first` on.

        Returns, for each that could be valued: its index; what the position was worth to the mover
        before and after it, as 1, 0 or -1; and a best move if that fell, or else NO_MOVE. Returns
        None if the game is held to the draw rules but goes on past one.
        """
        found = []
        after = -1
        for turn in range(len(moves)):
            if game.ending != bits.ONGOING:
                return None
            move = moves[turn]
            self.look(game)
            if turn >= first:
                try:
                    before = after if after != -1 else self.value()
                    after = self.value_after(move) if before != -1 else -1
                    if before >= 0 and after >= 0:
                        self.effort = self.most_effort
                        fell = -_worth(after) < _worth(before)
                        better = self.best_moves()[0] if fell else bits.NO_MOVE
                        found.append((turn, _worth(before), -_worth(after), better))
                except DamagedTableError:  # the file remembers it, for whoever reports
                    after = -1
            if not self.held:
                game.state.quiet = 0
                game.length = 0
            if game.play(move) >= bits.REPETITION and not self.held:
                game.ending = bits.ONGOING
        return found


def _board_of_root(state: bits.State, turn: int) -> int:
    """Both sides' points, those of the side that was to move `turn` turns ago first."""
    return bits.both(state.opp, state.own) if turn & 1 else bits.both(state.own, state.opp)


def _rank(table: int, value: int) -> int:
    """How good a move is, by the opponent's code and value after it."""
    if table == 0:
        return 0
    rank = 65536 * (3 if value > 0 else 2 if value else 1) - table
    return rank if table & 1 else -rank


def _worth(code: int) -> int:
    return 0 if code == 0 else -1 if code & 1 else 1


class TableStats(NamedTuple):
    """Of every placement of a table's pieces, with no symmetry, for the side to move."""

    wins: int
    draws: int
    losses: int
    longest: int | None  # turns to the end, if the table counts them


FOR_THE_OTHER_SIDE = {"win": "loss", "draw": "draw", "loss": "win"}


class Verdict(NamedTuple):
    """`turns` to the end under best play is None for a draw, and in a large table.

    It is the table's count: the way round a draw by rule, where one is needed, may be longer.
    """

    value: str  # "win", "draw" or "loss"
    turns: int | None


class Oracle:
    """Answers about positions, from a graph or from stored tables.

    It is `complete` if it knows the whole game. `tallies` has the tables that it uses.
    """

    def __init__(self, variant: Variant, source: StateGraph | Mapping[Key, StoredTable]) -> None:
        self.variant = variant
        self._codec = packed(variant).codec
        self.tallies: dict[Material, TableStats] = {}
        if isinstance(source, StateGraph):
            self.tablebase: Tablebase = source
            self.complete, self._cramped = bool(source.reachable), 0
        else:
            self._take_tables(source)
        self.shelf = self.tablebase  # the name that copies of the released `alphabeta` bot read

    def _take_tables(self, stored: Mapping[Key, StoredTable]) -> None:
        """Takes those that lead only to others that are there."""
        variant = self.variant
        start = Material.of(packed(variant).start)
        timed = _closed(variant, stored, LENGTHS)
        # A game that is timed throughout is played the same whatever else lies in the cache.
        wanted = start not in timed and plan.has_large_tables(variant)
        limited = _closed(variant, stored, plan.limited(variant)) if wanted else {}
        stretches = {m: stored[m, STRETCHES] for m in timed if (m, STRETCHES) in stored}
        indexer = indexer_for(symmetries(variant))
        tables = {
            m: MaterialTable(indexer, m, timed.get(m), stretches.get(m), limited.get(m))
            for m in limited | timed
        }
        self.tablebase = Tablebase(packed(variant).rules, tables)
        self.complete = start in tables
        self.tallies = {
            m: TableStats(*table.figures[:3], table.figures.longest if m in timed else None)
            for m, table in (limited | timed).items()
        }
        limit = packed(variant).rules.quiet_limit
        over_limit = [sum(m) for m, table in stretches.items() if table.figures.longest > limit]
        self._cramped = min(over_limit, default=max(map(sum, timed), default=0) + 1)

    def judge(self, effort: int, held: bool = True) -> Judge:
        return Judge(packed(self.variant).rules, self.tablebase, self._cramped, held, effort)

    def probe(self, position: Position, strict: bool = False) -> Verdict | None:
        """The value for the side to move, draw rules included; None if it is not known.

        A damaged block leaves it unknown too, or with `strict` raises DamagedTableError.
        """
        return self._verdict(*self._turn_to(position, EFFORT_PER_PROBE), None, strict)

    def moves(
        self, position: Position, strict: bool = False, effort: int = EFFORT_PER_PROBE
    ) -> dict[Move, Verdict | None]:
        """The value of each legal move for its maker. The move itself counts among the turns."""
        judge, game = self._turn_to(position, effort)
        return {move: self._verdict(judge, game, move, strict) for move in position.legal_moves()}

    def _turn_to(self, position: Position, effort: int) -> tuple[Judge, MutablePosition]:
        if position.variant != self.variant:
            raise ValueError(f"the tables are of {self.variant}, not of {position.variant}")
        return self.judge(effort), MutablePosition(position)

    def _verdict(
        self, judge: Judge, game: MutablePosition, move: Move | None, strict: bool
    ) -> Verdict | None:
        judge.look(game)
        try:
            if move is None:
                code = judge.value()
            else:
                code = judge.value_after(self._codec.code(move))
                code += code > 0
        except DamagedTableError:
            if strict:
                raise
            return None
        return _verdict_for(code)


@cache
def _verdict_for(code: int) -> Verdict | None:
    if code <= 0:
        return None if code else Verdict("draw", None)
    return Verdict("loss" if code & 1 else "win", None if code > packing.UNTIMED else code - 1)


def _closed(
    variant: Variant, stored: Mapping[Key, StoredTable], measure: str
) -> dict[Material, StoredTable]:
    """The tables of that measure that have all they rest on. Lengths need their stretches too."""
    found: dict[Material, StoredTable] = {}
    for stage in plan.in_order({plan.stage_of(variant, m) for m, its in stored if its == measure}):
        wanted = [(m, measure) for m in stage]
        if measure == LENGTHS:
            wanted += [(m, STRETCHES) for m in stage if plan.slides(variant, m)]
        later = (m for needed in plan.needs(variant, stage) for m in needed)
        if all(key in stored for key in wanted) and all(m in found for m in later):
            found |= {m: stored[m, measure] for m in stage}
    return found


class Perfect(Policy):
    """Wins by the shortest way, never loses what is not lost, and resists for as long as it can.

    Where the tables do not count the turns to the end, those to the next removal stand for them.
    With the chance `error` a turn is chosen at random instead. With `traps` it chooses, of the
    moves that draw, those that leave the opponent the most replies that lose.
    """

    def __init__(self, oracle: Oracle, error: float, traps: bool) -> None:
        Policy.__init__(self, oracle.variant)
        self.instant = False  # near a draw by rule the judge may search
        self.judge = oracle.judge(_EFFORT_PER_TURN)
        self.tablebase = oracle.tablebase
        self.errs_below = round(error * 2**53)
        self.traps = traps

    def choose(self, game: MutablePosition, draw: int, seconds: float) -> int:
        if bits.stream(draw, 0) >> 11 < self.errs_below:
            return game.rules.pick(game.state, draw)
        self.judge.look(game)
        moves = self.judge.best_moves()
        if self.traps and self.judge.table_after(moves[0], False) == 0:
            dangers = {move: self._danger(game, move) for move in moves}
            most = max(dangers.values())
            moves = [move for move in moves if dangers[move] == most]
        return moves[bits.below(draw, len(moves))]

    def _danger(self, game: MutablePosition, move: int) -> int:
        """Ranks a move by how many replies lose, and then by how few do not."""
        after = bits.blank()
        answered = bits.blank()
        game.rules.apply(game.state, move, after)
        if not bits.compiled():
            replies = [0] * 1344
        total = game.rules.generate(after, replies, 0)
        losing = 0
        for index in range(total):
            game.rules.apply(after, replies[index], answered)
            losing += self.tablebase.value(answered) == packing.WIN
        return 2048 * losing - total if losing else 0
