"""What goes wrong. Each message is the one that the command line gives."""


class NimgridError(Exception):
    """Any failure of nimgrid's."""


class BadInputError(NimgridError, ValueError):
    """An argument or a file is wrong. The command line ends with status 2 for these."""


class UnreachableError(NimgridError, ConnectionError):
    """The coordinator does not answer."""


class FailedError(NimgridError, RuntimeError):
    """A job failed or was cancelled, or the store cannot be used."""


class VerificationError(FailedError):
    """A job has wrong or damaged results. The logger `nimgrid` has each fault."""


class PartialWarning(UserWarning):
    """Some rows come from a job that is unfinished, so others may be missing."""
