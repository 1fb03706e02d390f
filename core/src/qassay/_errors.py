"""Expected errors. Each has a cause, perhaps a remedy, and the exit code that it earns."""

import difflib
import errno
import re
from collections.abc import Iterable


class QassayError(Exception):
    """A fault that the command line reports in a few lines, with no traceback."""

    exit_code = 4

    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.cause}\n{self.remedy}".strip()


class InputError(QassayError):
    """Bad usage or input, damaged files included."""

    exit_code = 2


class MissingError(QassayError):
    """A plugin, key or tool is absent or unusable."""

    exit_code = 3


_NO_ROOM = "Free some space, or choose another folder. What was already saved is intact."
_NO_LEAVE = "Choose a folder that you may use. What was already saved is intact."
_STORAGE_REMEDIES: dict[int | None, str] = {
    **dict.fromkeys((errno.ENOSPC, errno.EDQUOT, errno.EFBIG), _NO_ROOM),
    **dict.fromkeys((errno.EROFS, errno.EACCES), _NO_LEAVE),
    **dict.fromkeys((errno.ENOTDIR, errno.EISDIR, errno.EEXIST), "Choose another name."),
    errno.ENAMETOOLONG: "Choose a shorter name.",
}


def storage_fault(error: BaseException) -> InputError | None:
    """The error in a user's terms, if a disk or a folder is to blame for it and the code is not."""
    if isinstance(error, BaseExceptionGroup):
        return next(filter(None, map(storage_fault, error.exceptions)), None)
    if not isinstance(error, OSError):
        return None
    if str(error.strerror).startswith("No usable temporary directory"):
        return InputError(f"{error.strerror}.", "Free some space, or set TMPDIR to another folder.")
    if error.errno not in _STORAGE_REMEDIES:
        return None
    # A draft that `write_atomically` could not make is no name of the user's, but its folder is.
    place = re.sub(r"/\.[^/]*\.tmp$", "", f": {error.filename}") if error.filename else ""
    return InputError(f"{error.strerror}{place}.", _STORAGE_REMEDIES[error.errno])


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest of the known words, or nothing."""
    nearest = difflib.get_close_matches(word[:100].lower(), list(known))
    return f"Did you mean {' or '.join(nearest)}?" if nearest else ""
