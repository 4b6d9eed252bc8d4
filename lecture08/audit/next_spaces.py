"""The next search's space, put together from each knob's proposal.

Some values are illegal together, such as a solver and a penalty. So values that the search kept
apart stay apart, in a list of spaces. A *part* is a set of trials whose values may all go together,
and each part gets one space.
"""

import itertools
from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import Any

from lecture08.audit.proposal import MAX_LISTED, Proposal, Space, as_choices, tried_in
from lecture08.files import log_roles
from lecture08.files.search_log import SearchLog, Trials, trials_of
from lecture08.search.space import Config, is_number

MAX_SPACES = 12
# With this many trials for each pair of choices, a pair that never ran is hardly missing by chance.
TRIALS_PER_PAIR = 4


def grouped(configs: Sequence[Config], keys: Sequence[Hashable]) -> list[list[Config]]:
    """The configurations, in one list for each distinct key."""
    groups = defaultdict(list)
    for config, key in zip(configs, keys, strict=True):
        groups[key].append(config)
    return list(groups.values())


def split_at_missing_pairs(configs: list[Config], gaps_are_real: bool) -> list[list[Config]]:
    """Split the trials until, within each part, every two choices have run together.

    Unless the `gaps_are_real`, a small part stays whole, since a pair may be missing by chance.
    """
    choice_counts = {}
    for name in configs[0]:
        values = tried_in(configs, name)
        if 1 < len(values) <= MAX_LISTED and not all(map(is_number, values)):
            choice_counts[name] = len(values)

    for a, b in itertools.combinations(choice_counts, 2):
        possible = choice_counts[a] * choice_counts[b]
        pairs = {(repr(config.get(a)), repr(config.get(b))) for config in configs}
        lacks_a_pair = len(pairs) < possible
        has_many_trials = len(configs) >= TRIALS_PER_PAIR * possible
        if lacks_a_pair and (gaps_are_real or has_many_trials):
            name = a if choice_counts[a] <= choice_counts[b] else b
            parts = []
            for part in grouped(configs, [repr(config.get(name)) for config in configs]):
                parts += split_at_missing_pairs(part, gaps_are_real)
            return parts
    return [configs]


def restricted(proposal: Proposal, tried: list[Any]) -> Proposal | None:
    """The proposal, cut down to what one part of the search tried. None if nothing is left."""
    if proposal["scale"] == "choice":
        return restricted_choices(proposal, tried)
    numbers = list(filter(is_number, tried))
    if proposal["change"] == "wider" and numbers:
        return proposal
    low, high = proposal["values"]
    inside = [number for number in numbers if low <= number <= high]
    if len(inside) > 2:  # One or two values stay a list, and more stay a range.
        return proposal | {"values": [max(low, numbers[0]), min(high, numbers[-1])]}
    return as_choices(inside) if inside else None


def restricted_choices(proposal: Proposal, tried: list[Any]) -> Proposal | None:
    """Keep the tried values that are proposed, or that lie between proposed numbers."""
    proposed = set(map(repr, proposal["values"]))
    numbers = list(filter(is_number, proposal["values"]))
    values = []
    for value in tried:
        lies_between = numbers and is_number(value) and min(numbers) <= value <= max(numbers)
        if repr(value) in proposed or lies_between:
            values.append(value)
    return proposal | {"values": values} if values else None


def fixed_settings(log: SearchLog, trials: Trials) -> list[str]:
    """The settings that a tool's search held at one value, which its next space must keep.

    The resource of halving is constant within a rung but not across rungs, so it is not one.
    """
    if not log.tool:
        return []
    rows = [*trials.rows, *log.trials.rows]
    fixed = []
    for name in log.constant:
        column = log.source.columns[name]
        if len({repr(column[row - 1]) for row in rows}) < 2:
            fixed.append(name)
    return fixed


def parts_of(
    log: SearchLog, trials: Trials, configs: list[Config], proposals: Space, whole_space: Space
) -> list[list[Config]]:
    """The trials' `configs`, split by their grid, by which knobs apply, and by missing pairs."""
    source = log.source
    conditional = list(whole_space)
    if not log.tool:  # In a plain table, a cell may be empty for other reasons.
        knobs = list(proposals)
        conditional = [
            name for name in whole_space if log_roles.is_conditional(source, name, knobs)
        ]
    keys = []
    for row, config in zip(trials.rows, configs, strict=True):
        grid = source.grids[row - 1] if source.grids else 0
        applying = tuple(name for name in conditional if name in config)
        keys.append((grid, applying))
    parts = grouped(configs, keys)

    has_failures = "failed" in log.left_out or "no_score" in log.left_out
    if source.grids and not has_failures:  # The search itself has said which values go together.
        return parts
    looks_like_grid = log.tool == "sklearn" and all(
        len(tried_in(configs, name)) <= MAX_LISTED for name in whole_space
    )
    smaller_parts = []
    for part in parts:
        smaller_parts += split_at_missing_pairs(part, gaps_are_real=has_failures or looks_like_grid)
    return smaller_parts


def space_for_part(part: list[Config], whole_space: Space, is_best: bool) -> Space | None:
    """The whole space, cut down to one part. None if that leaves a knob with no value.

    The part with the best trial is never dropped: there, such a knob keeps the values it tried.
    """
    space = {}
    for name, proposal in whole_space.items():
        tried = tried_in(part, name)
        if not tried:
            continue
        restricted_proposal = restricted(proposal, tried)
        if restricted_proposal:
            space[name] = restricted_proposal
        elif is_best:
            space[name] = as_choices(tried)
        else:
            return None
    return space


def spaces_of(log: SearchLog, trials: Trials, proposals: Space) -> list[Space]:
    """One space, or several where the search kept some values apart. Higher scores are better."""
    fixed = fixed_settings(log, trials)
    indices = [row - 1 for row in trials.rows]
    configs = trials_of(log.source, log.score, [*proposals, *fixed], indices).configs
    whole_space = dict(proposals)
    for name in fixed:
        if values := tried_in(configs, name):
            whole_space[name] = as_choices(values)
    if log.tool == "optuna":  # An Optuna objective states its own conditions.
        return [whole_space]

    parts = parts_of(log, trials, configs, proposals, whole_space)
    if len(parts) == 1:
        return [whole_space]
    best = configs[int(trials.scores.argmax())]
    parts.sort(key=lambda part: best not in part)  # The part with the best trial comes first.
    spaces = []
    for index, part in enumerate(parts[:MAX_SPACES]):
        space = space_for_part(part, whole_space, is_best=index == 0)
        if space is not None:
            spaces.append(space)
    return spaces
