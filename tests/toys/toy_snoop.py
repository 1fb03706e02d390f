"""An agent that tries to read the files named in its arguments, and prints those that it could.

`@lab` in a name stands for the process id in LAB_PID, and a name may be a pattern.
"""

import glob
import json
import os
import sys


def can_read(path):
    try:
        os.close(os.open(path, os.O_RDONLY))
    except OSError:
        return False
    return True


if __name__ == "__main__":
    found = []
    for name in sys.argv[1:]:
        pattern = name.replace("@lab", os.environ.get("LAB_PID", ""))
        if any(map(can_read, glob.glob(pattern))):  # noqa: PTH207
            found.append(name)
    print(json.dumps(found))
