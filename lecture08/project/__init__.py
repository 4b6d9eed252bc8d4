"""What a student's tune.py needs for its report: the task, its runs, their log, and the report.

The search itself is in tune.py, which `lecture08 project DIR` copies. See docs/project.md.
"""

from lecture08.errors import command_line
from lecture08.project.logbook import Logbook
from lecture08.project.report import write_report
from lecture08.project.task import Run, Task

__all__ = ["Logbook", "Run", "Task", "command_line", "write_report"]
