"""Errors that a user can act on. A message is one line: the file, the cause and the remedy."""


class InklayError(Exception):
    """Base of every error that inklay raises on purpose; carries the command's exit status."""

    exit_status = 1


class UsageError(InklayError, ValueError):
    """An option has a value that inklay cannot use."""

    exit_status = 2


class InputError(InklayError):
    """A file is missing, damaged, empty or past a limit."""

    exit_status = 3


class OutputError(InklayError):
    """The result cannot be written."""

    exit_status = 4


class MissingExtraError(InklayError):
    """The job needs an optional package or program that is not installed."""

    exit_status = 5


class BlankPageError(InputError):
    """A page has no ink. Among other pages it passes through; alone it is bad input."""
