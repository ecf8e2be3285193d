"""What every result can do."""

import os

from .. import storage


class Result:
    """The base of fits, comparisons, studies and paths."""

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the result, with its training rows, to one file that `load` reads.

        Parameters
        ----------
        path : str or Path
            An existing file is replaced in one step.
        """
        storage.save(self, path)
