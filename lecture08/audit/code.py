"""A proposed space as code to paste.

Text from a log is written as a string, unless it is known to be safe as code.
"""

import ast
import math
from collections.abc import Mapping, Sequence
from enum import Enum, auto
from functools import cache

from lecture08.audit.proposal import Proposal, Space, evenly_spaced
from lecture08.files.log_columns import short_name
from lecture08.files.log_shapes import parsed
from lecture08.files.search_log import SearchLog

# Safe code holds only literals, and names and calls whose module is known.
LITERAL_NODES = (ast.Tuple, ast.List, ast.Dict, ast.Constant, ast.UnaryOp, ast.USub)
SAFE_NODES = (*LITERAL_NODES, ast.Name, ast.Load, ast.Call, ast.keyword)


class Target(Enum):
    """What the code is to be pasted into."""

    RANDOMIZED_SEARCH_CV = auto()
    OPTUNA_OBJECTIVE = auto()
    OPTUNA_SEARCH_CV = auto()


def target_of(log: SearchLog) -> Target:
    has_optunas_prefix = any(name.startswith("params_") for name in log.hyperparameters)
    if log.tool != "optuna" and not has_optunas_prefix:
        return Target.RANDOMIZED_SEARCH_CV
    return Target.OPTUNA_SEARCH_CV if log.source.splits else Target.OPTUNA_OBJECTIVE


@cache
def sklearn_modules() -> dict[str, str]:
    """The public module of each of scikit-learn's estimators, by the estimator's name."""
    from sklearn.utils import all_estimators

    return {name: kind.__module__.partition("._")[0] for name, kind in all_estimators()}


class Writer:
    """Writes spaces as code, and collects the imports that the code needs.

    `known_modules` maps the name of each object in a live search to its module.
    """

    def __init__(self, known_modules: Mapping[str, str], target: Target) -> None:
        self.known_modules = known_modules
        self.target = target
        self.imports: dict[str, set[str]] = {}
        self.unknown: list[str] = []  # objects that had to stay strings

    def imported(self, module: str, name: str) -> str:
        """Note that the code must import this name, and return it."""
        if module != "__main__":
            self.imports.setdefault(module, set()).add(name)
        return name

    def module_of(self, name: str) -> str | None:
        if name in self.known_modules:
            return self.known_modules[name]
        return sklearn_modules().get(name)

    def value(self, value: object) -> str:
        """One value as code."""
        if isinstance(value, float) and not math.isfinite(value):
            return f"float({str(value)!r})"
        if isinstance(value, str):
            may_be_code = value in self.known_modules or value.endswith((")", "]", "}"))
            if may_be_code:
                return self.expression(value)
        return repr(value)

    def expression(self, text: str) -> str:
        """Write text as the tuple, list, dict or estimator that it spells, or else as a string."""
        tree = parsed(text)
        if tree is None:
            return repr(text)
        nodes = list(ast.walk(tree))
        names = {node.id for node in nodes if isinstance(node, ast.Name)}
        modules = {name: self.module_of(name) for name in names}
        has_unknown_name = None in modules.values()
        has_only_safe_nodes = all(isinstance(node, SAFE_NODES) for node in nodes)
        if has_unknown_name or not has_only_safe_nodes:
            if isinstance(tree, ast.Call):
                self.unknown.append(text)
            return repr(text)
        for name, module in modules.items():
            assert module is not None
            self.imported(module, name)
        return ast.unparse(tree)

    def for_sklearn(self, proposal: Proposal) -> str:
        """A list of values, or one of SciPy's distributions."""
        if proposal["scale"] == "choice":
            return f"[{', '.join(map(self.value, proposal['values']))}]"
        low, high = proposal["values"]
        if proposal["integer"] and proposal["scale"] == "log":  # SciPy has no such distribution.
            return str(evenly_spaced(proposal))
        if proposal["integer"]:
            distribution = "randint"
            arguments = f"{low}, {high + 1}"  # randint leaves out its upper end.
        elif proposal["scale"] == "log":
            distribution = "loguniform"
            arguments = f"{low:.6g}, {high:.6g}"
        else:
            distribution = "uniform"
            arguments = f"loc={low:.6g}, scale={high - low:.6g}"
        return f"{self.imported('scipy.stats', distribution)}({arguments})"

    def for_optuna(self, name: str, proposal: Proposal) -> str:
        """A call of `trial.suggest_…` for an objective, or else one of Optuna's distributions."""
        if proposal["scale"] == "choice":
            kind = "categorical"
            arguments = self.optuna_choices(proposal)
        else:
            kind = "int" if proposal["integer"] else "float"
            arguments = optuna_range(proposal)
        if self.target is Target.OPTUNA_OBJECTIVE:
            return f"trial.suggest_{kind}({name!r}, {arguments})"
        distribution = self.imported("optuna.distributions", f"{kind.title()}Distribution")
        return f"{distribution}({arguments})"

    def optuna_choices(self, proposal: Proposal) -> str:
        """Optuna's choices are plain values, so text stays a string."""
        choices = [
            repr(value) if isinstance(value, str) else self.value(value)
            for value in proposal["values"]
        ]
        return f"[{', '.join(choices)}]"

    def entries(self, space: Space) -> list[str]:
        """Each knob of a space as an entry of a dict."""
        entries = []
        for column, proposal in space.items():
            name = short_name(column)
            if self.target is Target.RANDOMIZED_SEARCH_CV:
                entries.append(f"{name!r}: {self.for_sklearn(proposal)}")
            else:
                entries.append(f"{name!r}: {self.for_optuna(name, proposal)}")
        return entries

    def lines(self, spaces: Sequence[Space]) -> list[str]:
        """The imports, and then one space as a dict, or several as a list of dicts."""
        if len(spaces) > 1:
            body = ["space = ["]
            for space in spaces:
                body.append("    {" + ", ".join(self.entries(space)) + "},")
            body.append("]")
        else:
            body = ["config = {" if self.target is Target.OPTUNA_OBJECTIVE else "space = {"]
            for entry in self.entries(spaces[0]):
                body.append(f"    {entry},")
            body.append("}")
        imports = [
            f"from {module} import {', '.join(sorted(names))}"
            for module, names in sorted(self.imports.items())
        ]
        return imports + body


def optuna_range(proposal: Proposal) -> str:
    """A range as the arguments of Optuna's functions."""
    low, high = proposal["values"]
    if not proposal["integer"]:
        low, high = float(f"{low:.6g}"), float(f"{high:.6g}")
    arguments = f"{low}, {high}"
    if proposal["scale"] == "log":
        arguments += ", log=True"
    if proposal["step"]:
        arguments += f", step={proposal['step']}"
    return arguments
