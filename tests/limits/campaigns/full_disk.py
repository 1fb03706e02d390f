"""Runs `qassay ARGUMENTS` where no file may grow past the number of bytes that comes first."""

import resource
import sys

from qassay.__main__ import main

if __name__ == "__main__":
    most = int(sys.argv[1])
    resource.setrlimit(resource.RLIMIT_FSIZE, (most, most))
    main(sys.argv[2:])
