"""Makes games or openings of the records in a file: finds the variant, and replays the moves."""

import re
from array import array
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from arena.records.game import (
    BLACK_WINS,
    DRAW,
    UNFINISHED,
    UNKNOWN,
    UNNAMED,
    UNSPECIFIED,
    Game,
    Opening,
    RecordError,
    first_position,
    replay,
)
from arena.records.importing.assembly import Assumptions, WrittenGame
from arena.records.importing.reader import PgnReader, TagReader, normalise, read_result
from arena.records.importing.tables import COLUMNS_NEEDED, HEADER_LINES, read_table
from arena.records.syntax import (
    MAX_GAME_SIZE,
    MAX_OPENINGS,
    MAX_TAG,
    MAX_VARIANTS,
    seconds,
    share_out,
    whole_number,
)
from mill_common.decoding import TextFile, describe_guess
from mill_common.errors import ArenaError, InputError, UsageError
from mill_common.words import fold, shorten
from mill_engine.catalog import CORE_VARIANTS, get_variant, has_open_name, is_built_in
from mill_engine.color import Outcome
from mill_engine.endings import (
    ADJUDICATED,
    BOARD_ENDINGS,
    DRAW_RULES,
    ENDINGS,
    FOREIGN_TAGS,
    FORFEITS,
    Ending,
)
from mill_engine.errors import VariantError
from mill_engine.position import Position
from mill_engine.variant import Variant

# Sanmill writes "Custom" for changed rules.
_NO_VARIANT = ("", "custom", "standard", "unknown", UNSPECIFIED.name)
_TERMINATIONS = {fold(name): name for name in ENDINGS}
_TERMINATIONS |= {fold(name): ending.tag for name, ending in FOREIGN_TAGS.items()}
_BY_THE_PLAYERS = re.compile(r"^(normal)?$|resign|agree")  # in a folded Termination tag
_RESULTS_ONLY = (
    "\nIf the moves are of another game, such as chess, `arena ratings` and `arena report` "
    "can do without them: add --results-only."
)
_TELLS_OF_A_FORFEIT = re.compile(r"forfeit|\b(loses|lost|wins|won)\b|on time|illegal", re.I)
_EMPTY_BOARD = re.compile(r"\*{8}/\*{8}/\*{8} w [pr] p 0 (\d+) 0 \1 ")  # as Sanmill's FEN starts
_ABOUT_MOVES = ("plycount", "openingturns")
_MOST_LISTED = 200  # faults; a file with more is most likely no file of openings


class Importer:
    """Games that name no variant are of `default`; they may also name one of `known`.

    With a `default`, games of other variants are left out, or with `override` read as it.
    With `results_only`, moves and positions are passed over, and no game has a variant.
    """

    def __init__(
        self,
        path: Path,
        default: Variant | None,
        known: Sequence[Variant] = (),
        override: bool = False,
        results_only: bool = False,
    ) -> None:
        self.notes = Assumptions(path)
        self.left_out: set[str] = set()  # the names of those other variants
        self.given_ids = array("q")  # each game's GameId tag or 0, also of those left out
        self._path = path
        self._default = default
        self._override = override
        self._results_only = results_only
        self._first_variant: str | None = None  # of results, as it is written
        self._known = {fold(each.name): each for each in (*known, default) if each}
        self._most_variants = len(self._known) + MAX_VARIANTS

    def games(self) -> Iterator[Game]:
        """Each game, numbered by its place in the file."""
        bare, any_moves = array("q"), False
        try:
            for game in self._games():
                any_moves |= bool(game.moves)
                if not game.has_moves:
                    bare.append(game.id)
                yield game
        except RecordError as error:
            place = f"{self._path}, game {len(self.given_ids) + 1}"
            hint = "; --variant overrides its Variant tag" if self._override else ""
            if any(has_open_name(it) and is_built_in(it) for it in self._known.values()):
                hint = hint or "; for your own rules of that name, give --variant their file"
            other = _RESULTS_ONLY if not self._results_only and _has_results(self._path) else ""
            raise ArenaError(f"{error.at(place)}{hint} (line {error.line}){other}") from None
        if not self.given_ids:
            form = "looks like 1. d2 d6 2. f4 b4"
            if self._results_only:
                form = "needs the tags White, Black and Result"
            raise ArenaError(f"{self._path} holds no game; a game {form}, and {COLUMNS_NEEDED}")
        for number in bare if any_moves else ():
            self.notes.add("bare", f"game {number} has no moves, and counts by its result alone")

    def _games(self) -> Iterator[Game]:
        for whole in read_records(self._path, self.notes, results_only=self._results_only):
            record: WrittenGame | None = whole
            while record:
                try:
                    game, rest = self._read(record, len(self.given_ids) + 1)
                except RecordError as error:
                    raise error.in_line(record.line_of(error.turn)) from None
                self.given_ids.append(whole_number(record.tags.get("gameid")) or 0)
                if game:
                    yield game
                record = rest

    def _read(self, record: WrittenGame, number: int) -> tuple[Game | None, WrittenGame | None]:
        """The record's game, and what is left of a bare list that holds several."""
        if self._results_only:
            return self._result(record, number), None
        candidates = self._candidates(record, number)
        if not candidates:
            return None, None
        if not (record.moves or record.start):
            return self._game(record, number, candidates[0], None), None
        fits, faults = [], []
        for variant in candidates:
            try:
                fits.append(_play(record, variant))
            except RecordError as error:
                faults.append((error, variant))
        if not fits:
            fault, variant = max(faults, key=lambda pair: (pair[0].turn, record.fit(pair[1])))
            guess = f"; it was read as {variant.name}, and --variant names another"
            raise RecordError(f"{fault}{guess if len(candidates) > 1 else ''}", fault.turn)
        if len(fits) > 1:
            *others, last = (position.variant.name for position, _ in fits)
            names = f"{', '.join(others)} and {last}"
            raise UsageError(
                f"{self._path}, game {number}: it names no variant, and its moves fit {names}; "
                f"say which with --variant{_RESULTS_ONLY * _has_results(self._path)}"
            )
        [(position, turns)] = fits
        if turns == len(record.moves):
            return self._game(record, number, position.variant, position.outcome), None
        first = replace(record, moves=record.moves[:turns], result=None)
        first.comments = [(turn, text) for turn, text in record.comments if turn <= turns]
        moves, lines = record.moves[turns:], record.lines[turns:]
        rest = replace(record, line=lines[0], title="", start="", moves=moves, lines=lines)
        rest.comments = [(turn - turns, text) for turn, text in record.comments if turn > turns]
        return self._game(first, number, position.variant, position.outcome), rest

    def _result(self, record: WrittenGame, number: int) -> Game:
        variant = fold(record.tags.get("variant", ""))
        self._first_variant = variant if self._first_variant is None else self._first_variant
        if variant != self._first_variant:
            self.notes.add(
                "pool", f"game {number} is of another variant, and is rated with the rest"
            )
        tags = {key: text for key, text in record.tags.items() if key not in _ABOUT_MOVES}
        return self._game(WrittenGame(tags=tags, result=record.result), number, UNSPECIFIED, None)

    def _candidates(self, record: WrittenGame, number: int) -> list[Variant]:
        written = record.tags.get("variant", "")
        default = self._default
        if default and self._override:
            tag = f'its Variant tag says "{shorten(written)}"'
            self.notes.add("override", f"game {number} was read as {default.name}, though {tag}")
            return [default]
        if fold(written) in _NO_VARIANT:
            if not (record.moves or record.start):
                return [default or UNSPECIFIED]
            if default and default != UNSPECIFIED:
                return [default]
            names = ["nine-mens-morris"] if record.numeric else CORE_VARIANTS
            return [get_variant(name) for name in names]
        try:
            variant = self._named(written)
        except VariantError as error:
            if not default:
                raise RecordError(f"{error} (--variant takes another name, or a file)") from None
            self.left_out.add(name := shorten(written))
            self.notes.add(
                "variant", f'game {number} is of the unknown variant "{name}", and left out'
            )
            return []
        if default and variant != default and variant.name != default.name:
            self.left_out.add(variant.name)
            return []
        return [variant]

    def _named(self, written: str) -> Variant:
        """A record names a variant, and never makes us open a file."""
        if fold(written) not in self._known:
            if len(self._known) + len(self.left_out) >= self._most_variants:
                raise RecordError(f"the file names more than {MAX_VARIANTS} variants")
            base, colon, overrides = normalise(written).partition(":")
            if re.search(r"[/\\]|\.toml", written.lower()):
                raise VariantError(f'no variant named "{shorten(written)}"')
            self._known[fold(written)] = get_variant(base + colon + overrides)
        return self._known[fold(written)]

    def _game(
        self, record: WrittenGame, number: int, variant: Variant, outcome: Outcome | None
    ) -> Game:
        tags, turns = record.tags, len(record.moves)
        result, termination = _ending(record, outcome)
        if termination == Ending.FULL_BOARD.tag and result != DRAW:
            self.notes.add(
                "full",
                f"game {number} fills the board, and counts as the loss that Sanmill makes of it; "
                "here it would be a draw",
            )
        if termination in ("resignation", "agreement") and turns and not record.result:
            self.notes.add(
                "cut", f"game {number} has a Result tag but none after its moves; is it cut short?"
            )
        plies = whole_number(tags.get("plycount"))  # Sanmill counts removals too
        if plies is not None and plies not in (turns, turns + "".join(record.moves).count("x")):
            self.notes.add("plies", f"game {number} has a PlyCount that its moves do not match")
        opening_turns = whole_number(tags.get("openingturns")) or 0
        if opening_turns > turns:
            raise RecordError("the OpeningTurns tag counts more turns than the game has")
        comment, turn_comments = share_out(record.comments, turns, _gives_reason(record))
        return Game(
            id=number,
            variant=variant,
            white=tags.get("white") or UNNAMED,
            black=tags.get("black") or UNNAMED,
            result=result,
            termination=termination,
            moves=tuple(record.moves),
            start=set_position(record, variant),
            event=tags.get("event") or record.title or "?",
            date=_date(tags.get("date")),
            round=whole_number(tags.get("round")),
            pair=whole_number(tags.get("pair")),
            seed=whole_number(tags.get("seed"), 40),
            opening_turns=opening_turns,
            white_time=seconds(tags.get("whitetime")),
            black_time=seconds(tags.get("blacktime")),
            time_control=tags.get("whitetimecontrol", tags.get("timecontrol", "")).strip("?"),
            black_time_control=tags.get("blacktimecontrol", "").strip("?"),
            comment=comment,
            turn_comments=turn_comments,
        )


def _has_results(path: Path) -> bool:
    """Whether the first game would count by its tags alone. A pipe cannot be read again."""
    with suppress(ArenaError, RecordError, StopIteration):
        records = read_records(path, Assumptions(path), results_only=True)
        return not path.is_file() or next(records).names_a_result
    return False


def _gives_reason(record: WrittenGame) -> bool:
    """Whether the last comment is about a forfeit, and not about the move before it."""
    written = record.tags.get("termination", "")
    if not record.comments or _TERMINATIONS.get(fold(written)) not in FORFEITS:
        return False
    ours = written in FORFEITS and "gameid" in record.tags
    return ours or bool(_TELLS_OF_A_FORFEIT.search(record.comments[-1][1]))


def _play(record: WrittenGame, variant: Variant) -> tuple[Position, int]:
    """The last position and the number of turns. In a bare list, a new game may start a line."""
    start = first_position(variant, set_position(record, variant))
    try:
        return replay(start, record.moves, draw_rules=False), len(record.moves)
    except RecordError as error:
        turns, reached = error.turn - 1, error.reached
        bare = turns and not record.tags and record.numbering is None
        if bare and reached and reached.outcome and record.lines[turns] > record.lines[turns - 1]:
            return reached, turns
        raise


def _ending(record: WrittenGame, outcome: Outcome | None) -> tuple[str, str]:
    """The result and termination. The board decides where it can; our draw rules only name one."""
    result = _stated_result(record)
    written = fold(record.tags.get("termination", ""))
    stated = _TERMINATIONS.get(written)
    if stated in FORFEITS and result == DRAW:  # as cutechess rules when the other side cannot win
        stated = Ending.ADJUDICATION.tag
    if not record.moves and not outcome and result != UNFINISHED:
        return result, stated if stated and stated != "unfinished" else UNKNOWN
    if (
        outcome and outcome.reason == Ending.FULL_BOARD.tag and result == BLACK_WINS
    ):  # Sanmill's rule
        return result, outcome.reason
    if outcome and outcome.reason not in DRAW_RULES:
        board = f"the board says {outcome.result} ({outcome.reason})"
        if result not in (UNFINISHED, outcome.result):
            raise RecordError(f"the result is {result}, but {board}", len(record.moves))
        if stated in BOARD_ENDINGS and stated != outcome.reason:
            raise RecordError(f"the Termination tag says {stated}, but {board}", len(record.moves))
        return outcome.result, outcome.reason
    if stated in BOARD_ENDINGS and stated not in DRAW_RULES:
        raise RecordError(f"the Termination tag says {stated}, but the game is not over")
    if result == UNFINISHED:
        return result, "unfinished"
    if stated in ADJUDICATED and ENDINGS[stated].has_loser == (result == DRAW):
        raise RecordError(f"the result is {result}, which does not go with {stated}")
    if stated in (*FORFEITS, *ADJUDICATED, Ending.ADJUDICATION.tag):
        return result, stated
    if result == DRAW and outcome:
        return result, outcome.reason
    if stated in DRAW_RULES and result != DRAW:
        raise RecordError(f"the result is {result}, but {stated} is a draw")
    if stated in DRAW_RULES or _BY_THE_PLAYERS.search(written):
        return result, "agreement" if result == DRAW else "resignation"
    return result, UNKNOWN


def _stated_result(record: WrittenGame) -> str:
    written = record.tags.get("result", "")
    tagged = UNFINISHED if written in ("", "?", "-") else read_result(written)
    if tagged is None:
        raise RecordError(f'the Result tag holds "{shorten(written)}"; use 1-0, 0-1, 1/2-1/2 or *')
    if record.result in (None, UNFINISHED, tagged):
        return tagged
    if tagged != UNFINISHED:
        raise RecordError(f"the Result tag says {tagged}, but the moves end with {record.result}")
    return record.result or UNFINISHED


def _date(written: str | None) -> str:
    """PGN's form for a date that starts with its year. Any other stays as it is written."""
    found = re.fullmatch(r"([0-9]{4})[-./]([0-9]{1,2})[-./]([0-9]{1,2})", written or "")
    return f"{found[1]}.{found[2]:0>2}.{found[3]:0>2}" if found else written or "????.??.??"


def read_records(
    path: Path, notes: Assumptions, lists: bool = False, results_only: bool = False
) -> Iterator[WrittenGame]:
    """`lists` is for a file of openings. A fault in a record is a RecordError with its line."""
    text = TextFile(path)
    try:
        rest = text.lines(MAX_GAME_SIZE)
        head = []
        for line in islice(rest, HEADER_LINES):
            head.append(line)
            if len(line) > MAX_TAG:
                break
        lines = chain(head, rest)
        reader = (TagReader if results_only else PgnReader)(notes, lists)
        yield from read_table(head, lines, notes, results_only) or reader.records(lines)
    except InputError as error:
        raise ArenaError(f"{path}: {error}") from None
    if text.code_page:
        notes.add("encoding", f"it is {describe_guess(text.code_page)}")


def set_position(record: WrittenGame, variant: Variant) -> str:
    """Where the record starts, in our own text; "" if that is the variant's own start."""
    empty = _EMPTY_BOARD.match(record.start)
    if not record.start or (empty and empty[1] == str(variant.pieces) and not variant.start):
        return ""
    text = str(first_position(variant, record.start))
    return "" if text == str(first_position(variant, "")) else text


def read_openings(
    path: Path, variants: Sequence[Variant], notes: list[str] | None = None
) -> dict[str, tuple[str, ...]]:
    """By variant, the openings that are legal in it and leave its game open, in the file's order.

    They are spelled as `Opening` spells them. What had to be assumed is added to `notes`.
    """
    found: dict[str, list[str]] = {variant.name: [] for variant in variants}
    remarks = Assumptions(path)
    faults = []
    try:
        for count, record in enumerate(read_records(path, remarks, lists=True), 1):
            if count > MAX_OPENINGS:
                raise ArenaError(f"{path} holds more than {MAX_OPENINGS:,} openings")
            if fault := _add_opening(record, variants, found):
                faults.append(fault)
            if len(faults) > _MOST_LISTED:
                break
    except RecordError as error:
        faults.append(f"line {error.line}: {error}")
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None
    except ArenaError as error:
        raise UsageError(str(error)) from None
    if len(faults) == 1:
        raise UsageError(f"{path}, {faults[0]}")
    if faults:
        many = f"more than {_MOST_LISTED}" if len(faults) > _MOST_LISTED else len(faults)
        heading = f"{path} has {many} openings that cannot be used; mend or delete them:"
        raise UsageError("\n  ".join([heading, *faults[:_MOST_LISTED]]))
    for name, openings in found.items():
        if not openings:
            raise UsageError(
                f"{path} holds no opening for {name}; add one, or choose variants with --variant"
            )
    if notes is not None:
        notes += remarks.lines()
    return {name: tuple(openings) for name, openings in found.items()}


def _add_opening(
    record: WrittenGame, variants: Sequence[Variant], found: dict[str, list[str]]
) -> str:
    """Adds the opening to each variant that it serves. If there is none, returns why."""
    if record.fault:
        return f"line {record.line}: {record.fault}"
    faults = []
    for variant in variants:
        try:
            found[variant.name].append(str(_opening(record, variant)))
        except RecordError as error:
            faults.append((error, variant))
    if len(faults) < len(variants) or not faults:
        return ""
    fault, variant = max(faults, key=lambda pair: (pair[0].turn, record.fit(pair[1])))
    others = ", and it fits no other variant of this run" if len(variants) > 1 else ""
    return f"{fault.at(f'line {record.line_of(fault.turn)}')} (as {variant.name}{others})"


def _opening(record: WrittenGame, variant: Variant) -> Opening:
    if not (record.moves or record.start):
        raise RecordError("the opening has no moves")
    start = set_position(record, variant)
    if outcome := replay(first_position(variant, start), record.moves).outcome:
        raise RecordError(f"the opening ends the game ({outcome.reason})", len(record.moves))
    return Opening(start, tuple(record.moves))
