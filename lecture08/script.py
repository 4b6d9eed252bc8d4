"""The script that is running: which of its functions are edited, and trying them out by name.

A *stand-in* is a fake that a check gives to a function of the script, in place of real data or
real training, to see what the function does with it.
"""

import ast
import inspect
import io
import os
import traceback
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import (
    AbstractContextManager,
    contextmanager,
    redirect_stderr,
    redirect_stdout,
)
from typing import Any, NamedTuple, TypeVar

from lecture08 import typed_in
from lecture08.engine import fingerprints
from lecture08.files import catalogue
from lecture08.search.checks import Finding

T = TypeVar("T")
Function = Callable[..., Any]


class Fault(NamedTuple):
    """A mistake that a check has found in the script. The sentence `fault_ID` describes it.

    If it `voids` the run, the run's numbers mean nothing, and the lesson does not report them.
    """

    id: str
    function: str
    evidence: Mapping[str, Any]  # the values of that sentence's fields
    voids: bool = False


class Enough(BaseException):
    """Raised by a stand-in that has seen what it needs, to stop the script's function."""


class Script:
    """A running script. `namespace` is its globals, and `text` its source if it has a file."""

    def __init__(self, namespace: dict[str, Any], chapter: str, text: bytes | None = None) -> None:
        self.namespace, self.chapter, self.text = namespace, chapter, text

    def edited(self) -> list[str]:
        """The functions that differ from the shipped lesson's, and from any released copy's."""
        if self.text is not None:
            functions = fingerprints.of_functions(ast.parse(self.text))
        elif self.chapter in catalogue.scripts():
            functions = typed_in.fingerprints_of(self.namespace, self.chapter)
        else:
            return []
        return fingerprints.edited(self.chapter, functions)

    def source_of(self, name: str) -> str:
        """A function as it is written. Empty if the script has no such function."""
        if self.text is None:
            return typed_in.source_of(self.namespace.get(name))
        tree = ast.parse(self.text)
        lines = self.text.decode(errors="replace").splitlines()
        for node in reversed(tree.body):  # of two with one name, Python keeps the last
            if isinstance(node, ast.FunctionDef) and node.name == name:
                return "\n".join(lines[node.lineno - 1 : node.end_lineno])
        return ""

    def probe(self, signature: str, try_out: Callable[[Function], T]) -> T | None:
        """Try out the function that is written as `signature`, such as "best_of(scores)".

        None if it is missing, takes other arguments, or cannot work on the stand-ins that it is
        given: none of those is a mistake.
        """
        name, _, listed = signature.removesuffix(")").partition("(")
        function: Any = self.namespace.get(name)
        parameters = listed.split(", ")

        def call(*values: Any) -> Any:
            """Pass the values by name, since a student may have reordered the parameters."""
            return function(**dict(zip(parameters, values, strict=True)))

        try:
            inspect.signature(function).bind(**dict.fromkeys(parameters))
        except (TypeError, ValueError):
            return None
        return self.attempt(try_out, call)

    def has(self, *signatures: str) -> bool:
        """Whether the script has all these functions, with these parameters."""
        return all(self.probe(signature, lambda _: True) for signature in signatures)

    def attempt(self, function: Callable[..., T], *arguments: Any) -> T | None:
        """Call the function with its printing and warnings silenced. None if it raises."""
        quiet = io.StringIO()
        try:
            with (
                redirect_stdout(quiet),
                redirect_stderr(quiet),
                warnings.catch_warnings(action="ignore"),
            ):
                return function(*arguments)
        except Exception as error:
            if os.environ.get("LECTURE08_STRICT") and self.is_our_error(error):  # the tests set it
                raise
            return None

    def is_our_error(self, error: Exception) -> bool:
        """Whether an error in a check is a bug of ours, and not of the student's function.

        An edited function may return something that no check can use. A shipped one does not.
        """
        namespaces = [frame.f_globals for frame, _ in traceback.walk_tb(error.__traceback__)]
        if isinstance(error, NameError):
            where_raised = namespaces[-1]
            return where_raised is not self.namespace
        passed_through_the_script = any(namespace is self.namespace for namespace in namespaces)
        return not passed_through_the_script and not self.edited()

    def impossible(self, id: str, **evidence: Any) -> list[Fault]:
        """A fault for a result that no correct script can give. It blames all edited functions."""
        return [Fault(id, ", ".join(self.edited()) or "experiment", evidence, voids=True)]

    def check(
        self, signature: str, check: Callable[..., Finding | None], *more: Any
    ) -> list[Fault]:
        """The function's fault, if `check(function, *more)` finds one."""
        finding = self.probe(signature, lambda function: check(function, *more))
        name = signature.partition("(")[0]
        return [Fault(finding.id, name, finding.evidence)] if finding else []

    def replaced(self, **stand_ins: Any) -> AbstractContextManager[None]:
        """Replace globals of the script during a `with`. A name that it lacks is skipped."""
        present = {name: value for name, value in stand_ins.items() if name in self.namespace}
        return replaced(self.namespace, **present)


@contextmanager
def replaced(names: dict[str, Any], /, **stand_ins: Any) -> Iterator[None]:
    """Put the stand-ins into a dict, and afterwards put it back as it was."""
    before = {name: names[name] for name in stand_ins if name in names}
    names.update(stand_ins)
    try:
        yield
    finally:
        for name in stand_ins:
            del names[name]
        names.update(before)
