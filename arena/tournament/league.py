"""Adaptive pairing: each round, bots meet those whom the games so far put beside them."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from statistics import median_low

import numpy as np

from arena.records.game import RESULTS
from arena.records.loading.game_file import read_tournament
from arena.records.log.index import count_results
from arena.records.log.reader import IdSet
from arena.records.manifest import MAX_GAMES, Manifest
from arena.records.schedule import Round, Rounds, derive_seed
from arena.stats.fit import PRIOR_WIDTHS, SKILL_SD, Cells, Fit, Floats, Model
from arena.tournament.in_rounds import InRounds

# Games by variant, White, Black (indices into the manifest) and result (into game.RESULTS).
Counts = Counter[tuple[int, int, int, int]]


class League(InRounds):
    def __init__(self, folder: Path, manifest: Manifest, logged: IdSet) -> None:
        super().__init__(folder, manifest, logged)
        self._counts: Counts = _count(folder, manifest) if logged else Counter()

    @property
    def status(self) -> str:
        return "newcomers catch up" if self.rounds.catching_up else f"round {self.rounds.regular:,}"

    def games_left(self) -> tuple[int, int]:
        """Newcomers may get more. With no last round, no further regular round is counted."""
        sure = self._open + self.schedule.unpaired
        owed = owed_meetings(self._manifest, self.rounds)
        if owed and not sure and not self._next(endless=False):
            owed = {}
        return sure, sum(owed.values()) * self.schedule.width

    def record(self, results: Iterable[tuple[int, str]]) -> None:
        for game_id, result in results:
            self._counts[(*self.schedule.indices(game_id), RESULTS.index(result))] += 1
            self._open -= 1

    def _next(self, endless: bool) -> Round | None:
        manifest = self._manifest
        new = next_round(manifest, self.rounds, self._counts)
        if not new or not (new.catch_up or endless or manifest.stages[-1].rounds):
            return None
        fits = self.schedule.last_id + len(new.pairings) * self.schedule.width <= MAX_GAMES
        return new if fits else None


def _count(folder: Path, manifest: Manifest) -> Counts:
    log = read_tournament(folder)
    player = {player.label: at for at, player in enumerate(manifest.players)}
    variant = {variant.name: at for at, variant in enumerate(manifest.variants)}
    counts = count_results(log.rows, log.texts.__getitem__).items()
    return Counter(
        {
            (variant[name], player[white], player[black], RESULTS.index(result)): games
            for (name, white, black, result), games in counts
        }
    )


def next_round(manifest: Manifest, rounds: Rounds, counts: Counts) -> Round | None:
    """The round that follows these, whose games have all been played; None after the last.

    Newcomers catch up first, in rounds that do not count towards the last.
    """
    owed, last = owed_meetings(manifest, rounds), manifest.stages[-1].rounds
    is_over = last is not None and rounds.regular >= last
    if is_over and not owed:
        return None
    stage = len(manifest.stages) - 1
    belief = _Belief(manifest, counts, derive_seed(manifest.seed, "round", rounds.count))
    had = sum(rounds.meetings_by_stage, Counter[int]())
    if behind := belief.less_known(owed):
        return Round(stage, True, _catch_up(belief, behind, had))
    return None if is_over else Round(stage, False, _neighbours(belief, had))


def owed_meetings(manifest: Manifest, rounds: Rounds) -> dict[int, int]:
    """For each active bot that came late: how far it is short of what the others had by then."""
    index = {player.label: at for at, player in enumerate(manifest.players)}
    quota: dict[int, int] = {}
    had, before = Counter[int](), set[int]()
    for stage, meetings in zip(manifest.stages, rounds.meetings_by_stage, strict=True):
        present = {index[label] for label in stage.players}
        if stayers := present & before:
            usual = median_low(max(had[bot], quota.get(bot, 0)) for bot in stayers)
            quota |= dict.fromkeys(present - before, usual)
        had += meetings
        before = present
    return {bot: quota[bot] - had[bot] for bot in sorted(before) if quota.get(bot, 0) > had[bot]}


class _Belief:
    """The fit's normal approximation to the active bots' skills."""

    def __init__(self, manifest: Manifest, counts: Counts, seed: int) -> None:
        players, active = manifest.players, set(manifest.stages[-1].players)
        self.bots = sorted(
            (at for at, player in enumerate(players) if player.label in active),
            key=lambda at: (players[at].name, players[at].version),
        )
        fit = _fit(counts, len(players), len(manifest.variants))
        self._skills = fit.skills[self.bots]
        self._covariance = fit.covariance[np.ix_(self.bots, self.bots)]
        self._spread = np.linalg.cholesky(self._covariance)
        self.random = np.random.default_rng(seed)

    def draw(self) -> Floats:
        """One set of skills, in the order of `bots`."""
        return self._skills + self._spread @ self.random.standard_normal(len(self.bots))

    def less_known(self, owed: dict[int, int]) -> dict[int, int]:
        """Those of the newcomers whose place among the rest is less sure than is usual there."""
        if not owed:
            return {}
        rest = np.array([bot not in owed for bot in self.bots])
        if not rest.any():
            return {}
        mean = rest / rest.sum()
        shared = self._covariance @ mean
        doubt = self._covariance.diagonal() - 2 * shared + mean @ shared
        unsure = doubt > np.median(doubt[rest])
        return {bot: owed[bot] for at, bot in enumerate(self.bots) if bot in owed and unsure[at]}


def _fit(counts: Counts, bots: int, variants: int) -> Fit:
    """As the ratings' fit. The cells are sorted, so the order of the log has no say."""
    rows = np.array([(*cell, games) for cell, games in counts.items()], np.int64).reshape(-1, 5)
    cells = Cells(*rows[np.lexsort(rows.T)].T)
    fits: list[Fit] = []
    for width in PRIOR_WIDTHS if counts else PRIOR_WIDTHS[:1]:
        model = Model(cells, bots, variants, skill_sd=SKILL_SD * width)
        fits.append(Fit.of(model, fits[-1].theta if fits else None))
        if len(fits) > 1 and fits[-1].evidence < fits[-2].evidence:
            break
    return max(fits, key=lambda fit: fit.evidence)


def _neighbours(belief: _Belief, had: Counter[int]) -> list[tuple[int, int]]:
    """Of an odd number, one of those with the most games sits out."""
    ranking = [belief.bots[at] for at in np.argsort(belief.draw())]
    if len(ranking) % 2:
        ranking.remove(max(belief.random.permutation(ranking).tolist(), key=had.__getitem__))
    pairings = list(zip(ranking[::2], ranking[1::2], strict=True))
    # Shuffled, so that a round that is cut short favours neither end of the field.
    return [pairings[at] for at in belief.random.permutation(len(pairings))]


def _catch_up(belief: _Belief, behind: dict[int, int], had: Counter[int]) -> list[tuple[int, int]]:
    """Each newcomer meets its nearest free bot in a draw.

    A few newcomers would leave the workers idle, so they get several draws: as many as fill a
    round, but no more than doubles their games before the next fit.
    """
    share = max(1, len(belief.bots) // (2 * len(behind)))
    wanted = {bot: min(owed, share, max(2, had[bot])) for bot, owed in behind.items()}
    place = {bot: at for at, bot in enumerate(belief.bots)}
    pairings = []
    for turn in range(max(wanted.values())):
        skills, free = belief.draw(), np.ones(len(place), bool)
        for bot in belief.random.permutation(list(wanted)).tolist():
            if turn < wanted[bot] and free[place[bot]] and free.sum() > 1:
                free[place[bot]] = False
                nearest = np.where(free, abs(skills - skills[place[bot]]), np.inf).argmin()
                free[nearest] = False
                pairings.append((bot, belief.bots[nearest]))
    return pairings
