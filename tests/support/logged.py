"""Seeded games and tournament folders, made without running a tournament."""

import random
from dataclasses import replace

from arena.records.manifest import LOG_FILE, Manifest, Player, Settings, Stage, write_manifest
from arena.records.pgn_writer import format_game
from arena.replay import viewer
from mill_engine.catalog import get_variant
from played import game_of, random_moves


def logged_game(game_id, variant="nine-mens-morris", players=("alpha", "beta"), **changes):
    """A random game with all the tags of a log. Its id is its seed, and decides the colours."""
    rng = random.Random(game_id)
    moves = random_moves(variant, rng)
    white, black = players if game_id % 2 else players[::-1]
    game = game_of(
        variant,
        moves,
        id=game_id,
        white=white,
        black=black,
        event="spring",
        date="2026.12.25",
        round=game_id,
        pair=(game_id + 1) // 2,
        seed=rng.getrandbits(64),
        white_time=0.25,
        black_time=12.000034,
    )
    return replace(game, **changes)


def forfeit(game_id, comment, variant="nine-mens-morris", **changes):
    """A game in which Black crashes on its second turn."""
    game = logged_game(game_id, variant, result="1-0", termination="crash", **changes)
    return replace(game, moves=game.moves[:3], comment=comment)


def write_tournament(folder, games, versions=None, variants=(), **changes):
    """Writes the games as a tournament's folder, and returns its manifest."""
    labels = sorted({name for game in games for name in (game.white, game.black)})
    labels = labels or ["alpha", "beta"]
    versions = versions or {}
    used = {game.variant.name: game.variant for game in games}
    manifest = Manifest(
        name=folder.name,
        created="2026-12-25T00:00:00+00:00",
        arena_version="0.1.0",
        seed=int.from_bytes(folder.name.encode()[:6]),
        settings=Settings(),
        variants=(*used.values(), *map(get_variant, variants)),
        players=tuple(
            Player(label=label, name=label, version=versions.get(label, "0" * 64), kind="script")
            for label in labels
        ),
        stages=(Stage(players=tuple(labels), games=max([2, *(game.id for game in games)])),),
    )
    manifest = replace(manifest, **changes)
    folder.mkdir(parents=True, exist_ok=True)
    write_manifest(folder, manifest)
    (folder / LOG_FILE).write_bytes("".join(map(format_game, games)).encode())
    return manifest


def embedded(games, captions=()):
    """The viewer, as a report holds it."""
    return viewer.markup(viewer.games_data(games, captions), alone=False)
