"""Naming what a student's code tries to do outside its confinement.

Landlock (confinement.py) refuses without a word, and the code may catch the error. So an audit
hook, which Python calls before it touches a file or a socket, reports the act and refuses it too.
"""

import os
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from lecture08.lab.confinement import Allowed
from lecture08.lab.messages import Refused

# Python's audit events that change a file, each with the positions of its arguments' paths.
CHANGES = {
    "os.remove": [0],
    "os.rmdir": [0],
    "os.mkdir": [0],
    "os.rename": [0, 1],
    "os.link": [1],
    "os.symlink": [1],
    "os.truncate": [0],
    "os.chmod": [0],
    "os.chown": [0],
    "os.utime": [0],
    "shutil.rmtree": [0],
}
LISTINGS = "os.listdir", "os.scandir"
CONNECTIONS = "socket.connect", "socket.sendto", "socket.bind"
PROGRAMS = "os.system", "subprocess.Popen"
EVENTS = {"open", "socket.getaddrinfo", *CHANGES, *LISTINGS, *CONNECTIONS, *PROGRAMS}
WRITING_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
MAX_TARGET_LENGTH = 200


def outside(path: Any, allowed: list[Path]) -> Path | None:
    """The path with its links followed, if it lies in none of the allowed ones."""
    if not isinstance(path, str | bytes | os.PathLike):  # It is a file that is open already.
        return None
    real = Path(os.path.realpath(os.fsdecode(path)))
    return None if any(real.is_relative_to(each) for each in allowed) else real


def change_of(event: str, path: Any, allowed: Allowed) -> Refused | None:
    real = outside(path, allowed.to_write)
    # Making a folder that exists changes nothing, and os.makedirs expects its usual error.
    if real is None or (event == "os.mkdir" and os.path.exists(real)):
        return None
    return Refused("refused_change", str(real))


def act_of(event: str, arguments: tuple[Any, ...], allowed: Allowed) -> Refused | None:
    """What the event would do that is not allowed, if anything."""
    if event in PROGRAMS:
        command = arguments[0] if event == "os.system" else arguments[1]
        words = command if isinstance(command, list | tuple) else [command]
        return Refused("starts_a_program", " ".join(map(os.fsdecode, words)))
    if event == "socket.getaddrinfo":
        return Refused("refused_network", str(arguments[0]))
    if event in CONNECTIONS:
        address = arguments[1]
        is_own_file = isinstance(address, str) and not outside(address, allowed.to_write)
        return None if is_own_file else Refused("refused_network", str(address))
    if event in CHANGES:
        acts = [change_of(event, arguments[position], allowed) for position in CHANGES[event]]
        return next(filter(None, acts), None)
    if event == "open" and arguments[2] & WRITING_FLAGS:
        return change_of(event, arguments[0], allowed)
    real = outside(arguments[0], allowed.to_read)
    # A file that is not there, such as one on the student's own computer, gets its usual error.
    return Refused("refused_read", str(real)) if real and os.path.exists(real) else None


def callers(is_students: Callable[[str], bool]) -> list[str] | None:
    """The files of the functions between the student's code and here. None if it is not calling."""
    files: list[str] = []
    for frame, _ in traceback.walk_stack(sys._getframe()):
        if is_students(frame.f_code.co_filename):
            return files
        files.append(frame.f_code.co_filename)
    return None


def watch(allowed: Allowed, scratch: str, report: Callable[[Refused], None]) -> None:
    """From now on, report and refuse what the student's code may not do.

    What a library does as it loads is left to Landlock, and so is a program that a library starts:
    those only look around, and cope with being refused.
    """

    def is_students(file: str) -> bool:
        return file.startswith(("<cell ", scratch))

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event not in EVENTS:
            return
        files = callers(is_students)
        if files is None or any(file.startswith("<frozen importlib") for file in files):
            return
        act = act_of(event, arguments, allowed)
        if act is None:
            return
        act.target = act.target[:MAX_TARGET_LENGTH]
        if act.id != "starts_a_program":
            report(act)
            raise PermissionError(f"a lab that is being checked may not use {act.target}")
        if not any("-packages" in file for file in files):
            report(act)  # The program may run, since it is confined as well.

    sys.addaudithook(hook)
