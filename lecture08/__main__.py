"""`python -m lecture08`, for when the `lecture08` command is not on the PATH."""

from lecture08.cli import main

main()
