"""Plays a script's games in this process, with seeded generators and files of its own."""

import errno
import gc
import inspect
import os
import random
import sys
import weakref
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

from arena.players.script.context import Context
from arena.players.script.loader import load_script
from arena.players.script.options import declared_in, values_of
from arena.players.script.turns import ALONE, BY_NAME, SECOND, ScriptGame
from arena.players.seat import Forfeit, GameStart
from mill_common.errors import InputError
from mill_common.files import rename
from mill_common.imports import AfterImport
from mill_common.words import shorten
from mill_engine import bits

MAX_REASON = 300
_NUMPY = "numpy.random"
MARKER = "shares-files"  # beside the folder of a bot that has such files
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_TRUNC


class Playing:
    """A module's `Bot` or `choose_move`, from game to game."""

    def __init__(self, module: ModuleType, options: Mapping[str, str]) -> None:
        self._module = module
        self._class = _playing_class(module)
        self.declared = declared_in(self._class, module)
        self.set_options(options)
        self._style: int | None = None
        self._last_bot: Callable[[], object] = lambda: None
        self._context: Context | None = None

    def set_options(self, options: Mapping[str, str]) -> None:
        """They hold from the next game on."""
        self._options = values_of(self.declared, options)
        self._takes_options = self._class is not None and _takes_options(self._class, self._options)

    def begin(self, start: GameStart) -> ScriptGame:
        """The caller must have let go of the last game, so that its memory is free for this one."""
        self._free_last_bot()
        own_seed = bits.mix(start.seed + start.side)
        seed_globals(own_seed)
        self._context = context = self._new_context(start, bits.mix(own_seed))
        try:
            if self._takes_options:
                bot = self._class(options=dict(self._options))
            else:
                bot = self._class() if self._class else self._module
            choose = bot.choose_move
        except BaseException as error:
            raise self._crash(error) from None
        if self._class:
            with suppress(TypeError):  # it has __slots__
                self._last_bot = weakref.ref(bot)
        if self._style is None:
            self._style = _style(choose)
        return ScriptGame(self._wrapped(choose), self._style, start.position, context, self._crash)

    def _wrapped(self, choose: Callable[..., Any]) -> Callable[..., Any]:
        return choose

    def _free_last_bot(self) -> None:
        """Only a bot that has a memory limit needs this."""

    def _new_context(self, start: GameStart, own_seed: int) -> Context:
        return Context(self._options, start, own_seed)

    def _crash(self, error: BaseException) -> Forfeit:
        """What to raise for the bot's error."""
        raise NotImplementedError


class Script(Playing):
    """Whatever the script raises is printed for its author, and comes out as a Forfeit."""

    def __init__(self, folder: Path, entry: str, options: Mapping[str, str]) -> None:
        self._prefix = f"{folder}{os.sep}"
        self._is_file = entry.lower().endswith(".py")  # and no saved function
        self._context = None
        self._pid = os.getpid()
        copy_before_writing(folder)
        seed_globals(0)
        try:
            module = load_script(folder / entry)
        except BaseException as error:
            raise self._crash(error) from None
        try:
            super().__init__(module, options)
        except InputError as error:
            raise Forfeit("crash", str(error)) from None
        if self._class is None and not callable(getattr(module, "choose_move", None)):
            raise Forfeit(
                "crash",
                f"{entry} defines no function choose_move(position), "
                "and no class Bot with that method",
            )

    def _free_last_bot(self) -> None:
        if self._last_bot() is not None:  # a cycle holds it, as a cache on a method makes
            gc.collect()

    def _crash(self, error: BaseException) -> Forfeit:
        import traceback

        from arena.players.script.diagnosis import QUIT, explain, is_quit

        if os.getpid() != self._pid:
            end_fork(error)
        report = traceback.TracebackException.from_exception(error)
        own = [at for at, frame in enumerate(report.stack) if self._prefix in frame.filename]
        place = ""
        if isinstance(error, SyntaxError) and error.filename:
            place = f" ({error.filename}, line {error.lineno})"
        elif own:
            place = f" ({report.stack[own[-1]].filename}, line {report.stack[own[-1]].lineno})"
        del report.stack[: own[0] if own else len(report.stack)]
        try:
            print("".join(report.format()).replace(self._prefix, ""), end="", file=sys.stderr)
            sys.stdout.flush()
        except (OSError, ValueError, AttributeError):
            pass  # the script has closed or replaced its streams
        message = error.msg if isinstance(error, SyntaxError) else str(report)
        if isinstance(error, MemoryError):
            message = message or "it ran out of memory"
        reason = shorten(f"{type(error).__name__}: {message}".removesuffix(": "), MAX_REASON)
        cause = explain(error, Path(self._prefix))
        advice = f"; {cause}" if cause else _advice(error, self._is_file)
        if is_quit(error):
            reason = QUIT
            advice = "; breakpoint() needs a terminal, which `arena bot debug` gives it"
        elif self._context and self._context._is_misled():
            advice = "; in this game `context.moves` begin at a set position, `context.start`"
        return Forfeit("crash", (reason + place).replace(self._prefix, "") + advice)


def end_fork(error: BaseException | None = None) -> NoReturn:
    """Ends a process that the script has forked, which must never answer in its parent's place."""
    status = error.code if isinstance(error, SystemExit) else int(error is not None)
    try:
        if error is not None and not isinstance(error, SystemExit):
            sys.excepthook(type(error), error, error.__traceback__)
        sys.stdout.flush()
    finally:
        os._exit(status & 0xFF if isinstance(status, int) else int(status is not None))


def _playing_class(module: ModuleType) -> Any:
    """The script's `Bot`, unless that is only a tool of the script's own `choose_move`."""
    bot_class: Any = getattr(module, "Bot", None)
    if not callable(getattr(bot_class, "choose_move", None)):
        return None
    if getattr(getattr(module, "choose_move", None), "__module__", None) != module.__name__:
        return bot_class
    try:
        inspect.signature(bot_class).bind()
    except (TypeError, ValueError):  # it needs arguments
        return None
    return bot_class if bot_class.__module__ == module.__name__ else None


def _takes_options(bot_class: Any, options: Mapping[str, str]) -> bool:
    """A default of its own, as in `options=USUAL`, stands unless some are given."""
    try:
        parameter = inspect.signature(bot_class).parameters["options"]
    except (KeyError, TypeError, ValueError):
        return False
    is_named = parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
    is_bound = "options" in getattr(bot_class, "keywords", ())  # by `functools.partial`
    return is_named and not is_bound and (bool(options) or parameter.default is parameter.empty)


def _advice(error: BaseException, is_file: bool) -> str:
    """For a script that works where its author runs it, and fails in its working copy."""
    if isinstance(error, OSError) and error.errno == errno.EROFS:
        return "; in the sandbox a bot can write only to /tmp"
    if isinstance(error, FileNotFoundError) and error.filename:
        if not is_file:
            return "; a function plays in an empty folder, so read its data before the tournament"
        return "; a data file must be in the bot's folder, or named by `bot add --include`"
    return ""


def _style(choose: Callable[..., Any]) -> int:
    """`choose_move` gets the context only if it asks: `depth=3` is no such request."""
    try:
        parameters = list(inspect.signature(choose).parameters.values())
    except (TypeError, ValueError):
        parameters = []
    if any(
        item.name == "context" and item.kind is not item.POSITIONAL_ONLY for item in parameters[1:]
    ):
        return BY_NAME
    if len(parameters) > 1:
        second = parameters[1]
        if second.kind <= second.VAR_POSITIONAL and (
            second.default is second.empty or second.name in ("context", "ctx")
        ):
            return SECOND
    if not parameters and inspect.isroutine(choose):
        after = ", after self" if inspect.ismethod(choose) else ""
        raise Forfeit("crash", f"choose_move needs a parameter for the position{after}")
    return ALONE


class _NumpySeeder(AfterImport):
    """Seeds NumPy's generator when it is imported, which may be in the middle of a game."""

    seed = 0

    def __init__(self) -> None:
        super().__init__(_NUMPY, lambda module: module.seed(self.seed))


_seeder = _NumpySeeder()


def seed_globals(seed: int) -> None:
    random.seed(seed)
    _seed_numpy(seed & 0xFFFFFFFF)


def _seed_numpy(seed: int) -> None:
    _seeder.seed = seed
    if _NUMPY in sys.modules:
        sys.modules[_NUMPY].seed(seed)
    elif _seeder not in sys.meta_path:
        sys.meta_path.insert(0, _seeder)


def save_globals() -> tuple[Any, int, Any]:
    """The generators' states, for scripts that take turns in one process."""
    numpy = sys.modules.get(_NUMPY)
    return random.getstate(), _seeder.seed, numpy and numpy.get_state()


def restore_globals(saved: tuple[Any, int, Any]) -> None:
    state, seed, numpy_state = saved
    random.setstate(state)
    if numpy_state is None:
        _seed_numpy(seed)
    else:
        sys.modules[_NUMPY].set_state(numpy_state)


@contextmanager
def kept_globals() -> Iterator[None]:
    """Gives the generators back as they were, to a caller in whose process a bot has played."""
    saved = save_globals()
    was_watching = _seeder in sys.meta_path
    try:
        yield
    finally:
        restore_globals(saved)
        if not was_watching:
            if _seeder in sys.meta_path:
                sys.meta_path.remove(_seeder)
            if saved[2] is None and _NUMPY in sys.modules:
                sys.modules[_NUMPY].seed()  # as its import would have left it


def copy_before_writing(folder: Path) -> None:
    """Sees what Python's own functions open. A C library's opening goes past it."""

    def watch(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            if arguments[2] & _WRITING:
                _own_copy(arguments[0], folder, empty=bool(arguments[2] & os.O_TRUNC))
        elif event in ("os.truncate", "sqlite3.connect"):
            _own_copy(_database(arguments[0]), folder, empty=False)

    if folder.with_name(MARKER).exists():
        sys.addaudithook(watch)


def _database(name: Any) -> Any:
    """The path in an address such as `file:book.db?mode=rw`, or None if it is only read."""
    if not (isinstance(name, str) and name.startswith("file:")):
        return name
    path, _, query = name.removeprefix("file:").partition("?")
    return None if "mode=ro" in query else path


def _own_copy(name: Any, folder: Path, empty: bool) -> None:
    try:
        path = Path(os.fsdecode(name)).resolve()
        status = path.stat()
    except (OSError, TypeError, ValueError):  # a descriptor, or a file that is not there yet
        return
    if status.st_nlink < 2 or not path.is_file() or not path.is_relative_to(folder):
        return
    import shutil

    temporary = folder.with_name(f"copy-{os.urandom(8).hex()}")
    if empty:
        temporary.touch(status.st_mode & 0o777)
    else:
        shutil.copy2(path, temporary)
    rename(temporary, path)
