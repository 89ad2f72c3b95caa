"""What a server shows and offers. It is fixed at the start; none of it comes from a request."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mill_common.errors import UsageError
from mill_engine.variant import Variant

DEFAULT_PORT = 8642


@dataclass(frozen=True, kw_only=True)
class ServeOptions:
    """The flags of `arena serve`."""

    workspace: Path = Path()
    sources: Sequence[str | Path] = ()  # with none, the whole workspace
    host: str | None = None  # any value makes it a classroom's server
    port: int | None = None  # 0 for any free one; None for the default, or else any free one
    pseudonyms: Path | None = None
    bots: Sequence[str] = ()  # opponents besides the built-in and the registered ones
    variants: Sequence[str | Variant] = ()  # besides the built-in ones and the tournaments'
    move_time: float = 1.0
    sandbox: bool = False
    seed: int | None = None

    def __post_init__(self) -> None:
        if self.host is not None and not self.host.strip():
            raise UsageError("--host needs an address, such as 0.0.0.0 for all of this computer's")
        if self.port is not None and not 0 <= self.port < 2**16:
            raise UsageError(f"--port is a number from 0 to 65535, not {self.port}")
        if self.public and self.bots:
            flag = "--host" if self.classroom else "--pseudonyms"
            raise UsageError(f"{flag} offers only built-in opponents, so it does not take --bot")

    @property
    def classroom(self) -> bool:
        """Whether other people's computers may connect."""
        return self.host is not None

    @property
    def public(self) -> bool:
        """Whether others see the pages, which then hold no path and nothing that a bot wrote."""
        return self.classroom or self.pseudonyms is not None
