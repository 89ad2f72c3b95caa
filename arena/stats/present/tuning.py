"""What `arena tune` found. Only its match may call the tuned values better."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from arena.records.loading.game_set import GameSet
from arena.records.manifest import Manifest, Tuning
from arena.records.tournament import as_source, command_for
from arena.records.tuning import TuningStep, read_steps, tuned_values
from arena.stats.present.match import MatchResult
from mill_common.words import listing, plural

_EDGE = 0.03  # of a range
_TELLING = 20  # pairs


@dataclass(frozen=True)
class TuningResult:
    games: GameSet
    manifest: Manifest
    tuning: Tuning
    steps: list[TuningStep]

    @staticmethod
    def of(games: GameSet) -> "TuningResult | None":
        """None unless the games are those of one tuning."""
        if len(games.paths) > 1 or not games.manifests or not games.manifests[0].tuning:
            return None
        manifest, tuning = games.manifests[0], games.manifests[0].tuning
        return TuningResult(games, manifest, tuning, read_steps(games.paths[0].parent, tuning))

    def rows(self) -> list[dict[str, Any]]:
        """A row per option, each with the match's verdict on them all."""
        manifest, match = self.manifest, MatchResult.of(self.games)
        values = manifest.players[0].options
        if manifest.is_tuning:
            values = tuned_values(self.tuning, self.steps)
        whole = match.rows()[-1] if match else {"verdict": "undecided"}
        verdict = {key: whole.get(key) for key in ("verdict", "elo", "elo_low", "elo_high")}
        return [
            {
                "option": one.name,
                "low": kind(one.low),
                "high": kind(one.high),
                "default": kind(one.default),
                "tuned": kind(values[one.name]),
                **verdict,
            }
            for one in self.tuning.parameters
            for kind in [int if one.whole else float]
        ]

    def path(self) -> pd.DataFrame:
        """A row per step and option, from the defaults on: the value after so many games."""
        parameters = self.tuning.parameters
        values = [[one.default for one in parameters], *(step.values for step in self.steps)]
        rows = (
            (one.name, 2 * step, after[at])
            for at, one in enumerate(parameters)
            for step, after in enumerate(values)
        )
        return pd.DataFrame(rows, columns=["option", "games", "value"])

    def sentences(self) -> list[str]:
        """How the values came about, and what to do with them."""
        games, folder = plural(2 * len(self.steps), "game"), self.games.paths[0].parent
        if self.manifest.is_tuning:
            return [
                f"These are the values after {games}; no match has tried them. Unless it is still "
                f"running, `{command_for('resume', folder)}` goes on with the tuning.",
                *self._cautions(),
            ]
        (tuned, usual), match = self.manifest.players, MatchResult.of(self.games)
        advice = "Keep the defaults: the match has not shown these values to be better."
        if match is None:
            advice = "No match has tried them yet."
        elif match.total.verdict == "yes":
            advice = "To keep them, make them the defaults in the bot's OPTIONS."
            if stored := [one.name for one in self.tuning.parameters if one.name in usual.options]:
                advice += f" arena.toml overrides {listing(stored)}, so change that too."
        name = f"{tuned.base_name}@{as_source(folder)}"
        return [f"Tuned in {games}; {name} plays with these values. {advice}", *self._cautions()]

    def _cautions(self) -> list[str]:
        sentences = []
        if forfeits := sum(step.forfeits for step in self.steps):
            first = next(step.fault for step in self.steps if step.forfeits)
            sentences.append(
                f"The bot forfeited {forfeits:,} of those games, which counted as losses. "
                f"The first: {first}"
            )
        if len(self.steps) >= _TELLING and not any(s.lead or s.forfeits for s in self.steps):
            sentences.append(
                "No pair of games told two settings apart. Does the bot read these options in "
                "every game, and can it win in these variants?"
            )
        ends = [
            row["option"]
            for row in self.rows()
            if row["tuned"] != row["default"]
            and min(row["tuned"] - row["low"], row["high"] - row["tuned"])
            <= _EDGE * (row["high"] - row["low"])
        ]
        if ends:
            sentences.append(f"At an end of the range, which may be too narrow: {listing(ends)}.")
        return sentences
