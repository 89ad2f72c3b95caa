"""Loads the games behind each SOURCE: tournaments, and files from elsewhere."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from arena.records.game import UNSPECIFIED
from arena.records.loading.filters import none_of
from arena.records.loading.game_file import GameFile, Spool, read_tournament
from arena.records.loading.game_set import GameSet
from arena.records.manifest import read_manifest
from arena.records.names import identities
from arena.records.tournament import VariantLike, find_source, find_variant
from mill_common.words import plural
from mill_engine.variant import Variant

Chosen = list[NDArray[np.intp]]  # for each file, the rows to keep
Repeats = dict[int, NDArray[np.bool_]]  # by file, which chosen games an earlier file has too


def load_games(
    sources: Sequence[str | Path],
    workspace: Path = Path(),
    variant: VariantLike | None = None,
    indexed: bool = True,
) -> GameSet:
    """The games of the sources, or of the latest tournament if there is none.

    `variant` keeps only its games, and is the variant of games from elsewhere that name none.
    If no game is of it, it overrides the tags of each such file that names just one other.
    Without `indexed`, a log is read afresh and no index is written.
    """
    notes: list[str] = []
    paths = _distinct([find_source(source, workspace) for source in sources], notes)
    paths = paths or [find_source(None, workspace)]
    known = [each for path in paths if path.is_dir() for each in read_manifest(path).variants]
    wanted = None if variant is None else find_variant(variant, workspace, [*known, UNSPECIFIED])
    spool = Spool(wanted, known)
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
