"""Loads the games behind each SOURCE, and picks among them by players, result and ending."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypeAlias, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from arena.records.game import BLACK_WINS, DRAW, UNFINISHED, UNKNOWN, UNSPECIFIED, WHITE_WINS
from arena.records.importing.reader import read_result
from arena.records.loading.game_file import GameFile, Spool, read_tournament
from arena.records.loading.game_set import GameSet
from arena.records.manifest import read_manifest
from arena.records.names import identities
from arena.records.tournament import VariantLike, find_source, find_variant
from mill_common import checks
from mill_common.errors import UsageError
from mill_common.words import did_you_mean, fold, plural, shorten
from mill_engine.endings import ADJUDICATED, ENDINGS, FORFEITS, Ending
from mill_engine.variant import Variant

Chosen = list[NDArray[np.intp]]  # for each file, the rows to keep
Repeats = dict[int, NDArray[np.bool_]]  # by file, which chosen games an earlier file has too
T = TypeVar("T")
Some: TypeAlias = T | Iterable[T] | None
_RESULTS = {"white": WHITE_WINS, "black": BLACK_WINS, "draw": DRAW, "unfinished": UNFINISHED}
_RESULT_WORDS = (WHITE_WINS, BLACK_WINS, DRAW, *_RESULTS, "win", "loss")


def load_games(
    sources: Sequence[str | Path],
    workspace: Path = Path(),
    variant: VariantLike | None = None,
    indexed: bool = True,
    results_only: bool = False,
) -> GameSet:
    """The games of the sources, or of the latest tournament if there is none.

    `variant` keeps only its games, and is the variant of games from elsewhere that name none.
    If no game is of it, it overrides the tags of each such file that names just one other.
    Without `indexed`, a log is read afresh and no index is written.
    With `results_only`, a file's games are taken by their tags, whatever game their moves are of.
    """
    if checks.switch("results_only", results_only) and variant is not None:
        raise UsageError(
            "--results-only rates a file's games as one group, so it takes no --variant"
        )
    notes: list[str] = []
    paths = _distinct([find_source(source, workspace) for source in sources], notes)
    paths = paths or [find_source(None, workspace)]
    known = [each for path in paths if path.is_dir() for each in read_manifest(path).variants]
    wanted = None if variant is None else find_variant(variant, workspace, [*known, UNSPECIFIED])
    spool = Spool(wanted, known, results_only)
    files = [
        read_tournament(path, indexed, workspace) if path.is_dir() else spool.read(path)
        for path in paths
    ]
    if wanted is not None:
        _keep_variant(files, wanted, spool)
    notes += [note for file in files for note in file.notes]
    chosen = [_chosen_rows(file) for file in files]
    _leave_out_copies(files, chosen, notes)
    _warn_of_shared_seeds(files, chosen, notes)
    return GameSet(_name(paths), files, chosen, notes, workspace)


def _distinct(paths: list[Path], notes: list[str]) -> list[Path]:
    found: dict[tuple[int, int], Path] = {}
    for path in paths:
        status = path.stat()
        if (status.st_dev, status.st_ino) in found:
            notes.append(f"{path} is named twice, and counted once")
        found.setdefault((status.st_dev, status.st_ino), path)
    return list(found.values())


def _name(paths: list[Path]) -> str:
    """A name that also suits a report's folder."""
    names = [
        path.resolve().name if path.is_dir() else Path(path.name.removesuffix(".gz")).stem
        for path in paths
    ]
    name = "+".join(names)
    if len(names) > 1 and len(name) > 60:
        name = f"{names[0][:40]}+{len(names) - 1}-more"
    return name if name.strip(".") else "games"


def _keep_variant(files: list[GameFile], wanted: Variant, spool: Spool) -> None:
    named = any(wanted.name in file.variants for file in files)
    for file in files:
        for name, variant in list(file.variants.items()):
            if name != wanted.name if named else variant != wanted:
                file.left_out.add(name)
                del file.variants[name]
    if wanted != UNSPECIFIED and not any(file.variants for file in files):
        for index, file in enumerate(files):
            if not file.tournament and len(file.left_out) == 1 and file.path.is_file():
                files[index] = spool.read(file.path, override=True)
    if not any(file.variants for file in files):
        raise none_of(wanted, {name for file in files for name in file.left_out})


def _chosen_rows(file: GameFile) -> NDArray[np.intp]:
    """The rows of the variants that are left, in the order of their ids."""
    kept = np.array([name in file.variants for name in file.texts["variant"]], bool)
    rows = np.flatnonzero(kept[file.rows["variant"]])
    return rows[np.argsort(file.rows["id"][rows], kind="stable")]


def _leave_out_copies(files: list[GameFile], chosen: Chosen, notes: list[str]) -> None:
    """What a copied folder shares with its original counts once."""
    for group in _alike(files, "seed", "name", "created"):
        repeats = _repeats(files, chosen, group)
        for index, repeated in repeats.items():
            chosen[index] = chosen[index][~repeated]
        if repeats:
            verb = "is a copy" if len(repeats) == 1 else "are copies"
            notes.append(
                f"{_folders(files, repeats)} {verb} of {files[group[0]].path.parent}; "
                f"the {_count(repeats)} in common count once"
            )


def _warn_of_shared_seeds(files: list[GameFile], chosen: Chosen, notes: list[str]) -> None:
    for group in _alike(files, "seed"):
        if repeats := _repeats(files, chosen, group):
            has, repeat = ("has", "repeats") if len(repeats) == 1 else ("have", "repeat")
            notes.append(
                f"{_folders(files, repeats)} {has} the seed of {files[group[0]].path.parent} and "
                f"{repeat} {_count(repeats)}, so intervals over them all are too narrow; "
                "give each tournament a seed of its own"
            )


def _alike(files: list[GameFile], *keys: str) -> list[list[int]]:
    """The groups of two or more tournaments whose manifests agree in these keys."""
    groups = defaultdict(list)
    for index, file in enumerate(files):
        if file.tournament:
            groups[tuple(getattr(file.tournament.manifest, key) for key in keys)].append(index)
    return [group for group in groups.values() if len(group) > 1]


def _repeats(files: list[GameFile], chosen: Chosen, group: list[int]) -> Repeats:
    keys = [_game_keys(files[index], chosen[index]) for index in group]
    sizes = list(map(len, keys))
    owner = np.repeat(group, sizes)
    first_owner = pd.Series(owner).groupby(np.concatenate(keys), sort=False).transform("min")
    parts = np.split(first_owner.to_numpy() < owner, np.cumsum(sizes)[:-1])
    return {index: part for index, part in zip(group, parts, strict=True) if part.any()}


def _folders(files: list[GameFile], repeats: Repeats) -> str:
    first, *others = (str(files[index].path.parent) for index in repeats)
    if len(others) > 1:
        return f"{first} and {len(others):,} other tournaments"
    return " and ".join([first, *others])


def _count(repeats: Repeats) -> str:
    return plural(sum(int(part.sum()) for part in repeats.values()), "game")


def _game_keys(file: GameFile, rows: NDArray[np.intp]) -> NDArray[np.int64]:
    """A hash of each game's variant, players, round and moves."""
    players = identities(file.tournament.manifest) if file.tournament else {}
    versions = {label: version for label, (_, version) in players.items()}
    keys: NDArray[np.int64] = file.rows["moves_hash"][rows] + file.rows["round"][rows]
    for field in ("variant", "white", "black"):
        hashes = [hash((field, text, versions.get(text))) for text in file.texts[field]]
        keys ^= np.array(hashes, np.int64)[file.rows[field][rows]]
    return keys


def filter_games(
    games: GameSet,
    frame: pd.DataFrame | None = None,
    *,
    bot: Some[str] = None,
    white: str | None = None,
    black: str | None = None,
    variant: VariantLike | None = None,
    result: Some[str] = None,
    termination: Some[str] = None,
    game: Some[int] = None,
    limit: int | None = None,
) -> pd.DataFrame:
    """The rows of `frame`, or of all the games, that `arena games` lists for these flags.

    A game must have each `bot` on a side, and one of the values of each other keyword. The results
    "win" and "loss" are the first bot's. A value that could match nothing is refused as a slip.
    """
    frame = games.frame if frame is None else frame
    keep = pd.Series(True, frame.index)
    bots = [games.names.find_all(name) for name in checks.texts("bot", bot)]
    if len(bots) > 2:
        raise UsageError("a game has two players, so --bot can be given at most twice")
    if bots:
        one, other = (*bots, games.bots)[:2]
        whites, blacks = frame["white"], frame["black"]
        keep &= (whites.isin(one) & blacks.isin(other)) | (whites.isin(other) & blacks.isin(one))
    for side, name in (("white", white), ("black", black)):
        if name is not None:
            keep &= frame[side].isin(games.names.find_all(checks.text(side, name)))
    if variant is not None:
        keep &= frame["variant"].isin(names_of(games.find_variant(variant), games.variants))
    if words := checks.texts("result", result):
        matches = [_has_result(frame, word, bots[0] if bots else None) for word in words]
        keep &= pd.concat(matches, axis=1).any(axis=1)
    if words := checks.texts("termination", termination):
        keep &= frame["termination"].isin([name for word in words for name in _terminations(word)])
    if ids := [checks.whole("game", each, 0, math.inf) for each in checks.listed(game)]:
        for game_id in ids:
            if not (frame["id"] == game_id).any():
                raise UsageError(f"there is no game {game_id}")
        keep &= frame["id"].isin(ids)
    most = None if limit is None else checks.whole("limit", limit, 1, math.inf)
    return (frame if keep.all() else frame[keep])[:most]


def names_of(wanted: Variant, variants: Mapping[str, Variant]) -> list[str]:
    """The variant of that name among these; failing that, those with its rules."""
    names = [name for name, variant in variants.items() if variant == wanted]
    if wanted.name in variants or names:
        return [wanted.name] if wanted.name in variants else names
    raise none_of(wanted, variants)


def none_of(wanted: Variant, names: Iterable[str]) -> UsageError:
    others = shorten(", ".join(sorted(names)), 400)
    return UsageError(f"no game here is of {wanted.name}; they are of {others}")


def _has_result(frame: pd.DataFrame, word: str, bot: list[str] | None) -> "pd.Series[bool]":
    results = frame["result"]
    if word.lower() in ("win", "loss"):
        if bot is None:
            raise UsageError(f"--result {word} needs --bot to say whose")
        as_white, as_black = (WHITE_WINS, BLACK_WINS)[:: 1 if word.lower() == "win" else -1]
        return (frame["white"].isin(bot) & (results == as_white)) | (
            frame["black"].isin(bot) & (results == as_black)
        )
    result = _RESULTS.get(word.lower()) or read_result(word)
    if result is None:
        raise _unknown("result", word, _RESULT_WORDS)
    return results == result


def _terminations(word: str) -> Sequence[str]:
    known = {fold(name): (name,) for name in (*ENDINGS, UNKNOWN)}
    if fold(word) == "forfeit":
        return FORFEITS
    if fold(word) == Ending.ADJUDICATION.tag:
        return (Ending.ADJUDICATION.tag, *ADJUDICATED)
    if fold(word) not in known:
        raise _unknown("termination", word, (*ENDINGS, "forfeit"))
    return known[fold(word)]


def _unknown(kind: str, word: str, known: Collection[str]) -> UsageError:
    hint = did_you_mean(word, known) or f"; use one of {shorten(', '.join(known), 300)}"
    return UsageError(f'no {kind} named "{shorten(word)}"{hint}')
