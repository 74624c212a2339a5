"""Read and decode every result of a folder on two cores, and keep nothing. No gate in Python can be quicker."""

import os
import sys

import msgspec

if __name__ == "__main__":
    paths = [entry.path for entry in os.scandir(sys.argv[1]) if entry.name.endswith("-result.json")]
    child = os.fork()
    for path in paths[bool(child) :: 2]:
        with open(path, "rb") as file:
            msgspec.json.decode(file.read())
    if child:
        os.waitpid(child, 0)
