"""The ways in which a game ends: who decides each, whether it has a loser, and its words."""

from enum import Enum, auto


class Decider(Enum):
    BOARD = auto()
    DRAW_RULE = auto()  # ours, which games from elsewhere may play past
    REFEREE = auto()  # a forfeit
    PLAYERS = auto()
    ADJUDICATOR = auto()  # ours, by a rule that the tournament has chosen
    ARBITER = auto()  # another arena, which may also rule a game drawn


class Ending(Enum):
    """One that the engine decides has the name of its code in `bits`.

    `tag` is what a record's Termination tag holds, and `Outcome.reason`. `has_loser` is None for a
    game with no result; on the board, the loser is the side to move. `title` stands in a report's
    tables, `short` in a list of games, and `clause` after a replay's verdict.
    """

    # fmt: off
    BLOCKED = ("blocked", Decider.BOARD, True,
        "No legal turn", "no legal turn", "{loser} has no legal turn")
    TWO_PIECES = ("two-pieces", Decider.BOARD, True,
        "Down to two pieces", "down to two pieces", "{loser} is down to two pieces")
    MILL = ("mill", Decider.BOARD, True,
        "Three in a row", "three in a row", "three in a row")
    REPETITION = ("repetition", Decider.DRAW_RULE, False,
        "A repeated position", "repetition", "the position was repeated")
    QUIET_LIMIT = ("quiet-limit", Decider.DRAW_RULE, False,
        "Too long with no piece placed or removed", "no progress",
        "too many turns went by with no placement or removal")
    FULL_BOARD = ("full-board", Decider.BOARD, False,
        "A full board", "full board", "the board is full")
    TIMEOUT = ("timeout", Decider.REFEREE, True,
        "Out of time", "forfeit: out of time", "{loser} forfeited on time")
    ILLEGAL_MOVE = ("illegal-move", Decider.REFEREE, True,
        "Illegal move", "forfeit: illegal move", "{loser} forfeited by an illegal move")
    CRASH = ("crash", Decider.REFEREE, True,
        "Crash", "forfeit: crash", "{loser} forfeited by crashing")
    RESIGNATION = ("resignation", Decider.PLAYERS, True,
        "Resignation", "resignation", "{loser} resigned")
    AGREEMENT = ("agreement", Decider.PLAYERS, False,
        "Agreement", "agreement", "the players agreed")
    ADJUDICATION = ("adjudication", Decider.ARBITER, True,
        "Adjudication", "adjudication", "the game was adjudicated")
    UNFINISHED = ("unfinished", Decider.PLAYERS, None,
        "Unfinished", "unfinished", "")
    SCORE_DRAW = ("score-draw", Decider.ADJUDICATOR, False,
        "Adjudicated a draw by the scores", "adjudicated: level scores",
        "adjudicated, as neither bot nor the referee saw a lead")
    SCORE_WIN = ("score-win", Decider.ADJUDICATOR, True,
        "Adjudicated a win by the scores", "adjudicated: won by the scores",
        "adjudicated, as {loser}'s own score and the referee's agreed")
    TABLE_DRAW = ("table-draw", Decider.ADJUDICATOR, False,
        "Adjudicated a draw by the tables", "adjudicated: drawn by the tables",
        "adjudicated, as the tables had long shown a draw")
    TABLE_WIN = ("table-win", Decider.ADJUDICATOR, True,
        "Adjudicated a win by the tables", "adjudicated: won by the tables",
        "adjudicated, as the tables had long shown {loser} lost")
    # fmt: on

    def __init__(
        self,
        tag: str,
        decider: Decider,
        has_loser: bool | None,
        title: str,
        short: str,
        clause: str,
    ) -> None:
        self.tag, self.decider, self.has_loser = tag, decider, has_loser
        self.title, self.short, self.clause = title, short, clause


def _tags(*deciders: Decider) -> tuple[str, ...]:
    return tuple(ending.tag for ending in Ending if ending.decider in deciders)


ENDINGS = {ending.tag: ending for ending in Ending}
BOARD_ENDINGS = _tags(Decider.BOARD, Decider.DRAW_RULE)
DRAW_RULES = _tags(Decider.DRAW_RULE)
FORFEITS = _tags(Decider.REFEREE)
HUMAN_ENDINGS = _tags(Decider.PLAYERS)
ADJUDICATED = _tags(Decider.ADJUDICATOR)
# What the PGN standard, cutechess and fastchess write, where it is not our own word.
FOREIGN_TAGS = {
    "time forfeit": Ending.TIMEOUT,
    "stalled connection": Ending.TIMEOUT,  # the engine no longer answered
    "rules infraction": Ending.ILLEGAL_MOVE,
    "abandoned": Ending.CRASH,  # the engine disconnected
    "unterminated": Ending.UNFINISHED,
}
