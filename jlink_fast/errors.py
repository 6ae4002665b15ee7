"""The errors that a user can cause. Each message is one line: the file, the place and the remedy."""


class JLinkError(Exception):
    """A fault in an input file, a model or an output. The command exits with status 1."""


class UsageError(JLinkError, ValueError):
    """A wrong option or argument. The command exits with status 2."""
