"""One bot as the opponent of a person."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from arena.players.entry.entrants import bundles, resolve
from arena.players.seat import Forfeit, GameStart, Seat
from arena.players.seats.roster import Roster, check_can_play
from arena.players.turn import TurnRequest
from arena.records.manifest import Player, Settings
from mill_common.errors import ArenaError, InputError
from mill_engine.move import Move
from mill_engine.position import Position
from mill_engine.variant import Variant


class Opponent:
    def __init__(self, player: Player, seat: Seat, start: GameStart, move_time: float) -> None:
        self.player = player
        self._seat = seat
        self._start = start
        self._move_time = move_time
        self._known: list[str] | None = None

    def choose(self, moves: Sequence[Move | str]) -> Move:
        """The bot's legal reply to the game so far. After an undo it begins a new game."""
        texts = [str(move) for move in moves]
        position = self._start.position
        for text in texts:
            position = position.play(text)
        known, self._known = self._known, None
        if known is None or texts[: len(known)] != known:
            self._seat.begin(self._start._replace(side=len(texts) % 2))
        reply = self._seat.play(TurnRequest(position, texts, self._move_time, None)).move
        try:
            position.play(reply)
        except InputError as error:
            raise Forfeit("illegal-move", str(error)) from None
        move = Move.parse(reply)
        self._known = [*texts, str(move)]
        return move


@contextmanager
def open_opponent(
    spec: str, variant: Variant, workspace: Path, move_time: float, seed: int, sandbox: bool = False
) -> Iterator[Opponent]:
    """Starts any bot. Its `choose` raises Forfeit as in a tournament."""
    entrant = resolve(spec, workspace)
    check_can_play(entrant.player, [variant])
    start = GameStart(Position.start(variant), seed, 0)
    with TemporaryDirectory(prefix="mill-arena-") as name:
        scratch = Path(name)
        for version, packed in bundles([entrant]).items():
            (scratch / version).write_bytes(packed)
        with closing(Roster(Settings(sandbox=sandbox), scratch, [workspace])) as roster:
            seat = roster.seat(entrant.player)
            try:
                seat.begin(start)
            except Forfeit as forfeit:
                raise ArenaError(f"{entrant.player.name} cannot start: {forfeit}") from None
            yield Opponent(entrant.player, seat, start, move_time)
