"""Errors that a user can cause and mend. The command line prints them without a traceback."""


class ArenaError(Exception):
    """A failure whose message says what was wrong, where, and what to do. Exit status 1."""


class UsageError(ArenaError):
    """An argument or a setting that cannot be right. Exit status 2."""


class InputError(UsageError, ValueError):
    """A value or a text that cannot be read as what it should be."""


class WrongTypeError(InputError, TypeError):
    """An argument of the wrong type."""

    @staticmethod
    def of(wanted: str, given: object) -> "WrongTypeError":
        return WrongTypeError(f"{wanted}, not {type(given).__name__}")


def describe_error(error: Exception) -> str:
    """The message, which for a system's error is its file and its cause without the number."""
    if not isinstance(error, OSError):
        return str(error)
    return (f"{error.filename}: " if error.filename else "") + str(error.strerror or error)
