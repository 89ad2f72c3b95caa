"""One line of the benchmark's table."""

from dataclasses import dataclass, replace


@dataclass(frozen=True, kw_only=True)
class Row:
    """`ours` and `peer` are in `unit`. `peer` and `ratio` are None if the peer was not measured.

    `target` says in words what is aimed at, and `met` whether this run reached it. The manual
    has the same words for the `work`, by which the two ratios are compared.
    """

    work: str
    ours: float
    peer_name: str
    peer: float | None
    unit: str
    ratio: float | None
    target: str
    met: bool
    note: str = ""
    more_is_better: bool = True

    @staticmethod
    def at_least(times: float, work: str, ours: float, name: str, peer: float, unit: str) -> "Row":
        return Row(
            work=work,
            ours=ours,
            peer_name=name,
            peer=peer,
            unit=unit,
            ratio=ours / peer,
            target=f"{times}× or more",
            met=ours >= times * peer,
        )

    @staticmethod
    def at_most(times: float, work: str, ours: float, name: str, peer: float, unit: str) -> "Row":
        row = Row.at_least(times, work, ours, name, peer, unit)
        return replace(
            row, target=f"{times}× or less", met=ours <= times * peer, more_is_better=False
        )

    def __str__(self) -> str:
        peer = "not measured" if self.peer is None else f"{self.peer:,.0f}"
        ratio = "" if self.ratio is None else f", ratio {self.ratio:.2f}"
        verdict = "met" if self.met else "MISSED"
        return (
            f"{self.work}: {self.ours:,.0f} {self.unit}; {self.peer_name}: {peer}{ratio}; "
            f"target {self.target}: {verdict}. {self.note}"
        ).rstrip()
