"""Cuts a module down to what can affect some of its functions, so that its grid may grow."""

import ast
from collections.abc import Callable, Iterable, Iterator
from copy import deepcopy

# With these, code can reach a definition without naming it.
_INDIRECT = {"globals", "vars", "locals", "eval", "exec", "modules", "__subclasses__", "__main__"}
_INDIRECT |= {"__globals__", "import_module", "__import__", "*"}
_DECLARING = {"Experiment", "Named", "compare", "grid", "run"}
_LITERALS = (ast.Constant, ast.Dict, ast.List, ast.Set, ast.Tuple, ast.DictComp, ast.ListComp)


def relevant_code(
    module: ast.Module, wanted: Iterable[str], is_library: Callable[[str], bool]
) -> ast.Module:
    """Drop the definitions that neither the `wanted` names nor a statement with effects can reach.

    Outside the wanted code, the arguments that declare an experiment go too: each cell's own
    settings count by their value.
    """
    if _names(module) & _INDIRECT:
        return module
    whole = list(_one_import_each(module.body))
    declaring = {
        each.names[0].asname or each.names[0].name
        for each in whole
        if isinstance(each, ast.ImportFrom)
        and each.module == "chameleon.experiments"
        and each.names[0].name in _DECLARING
    }
    bare = [_without_arguments(each, declaring) for each in whole]
    defined = [_only_defines(each, declaring, is_library) for each in bare]
    effects = {place for place, names in enumerate(defined) if not names}
    # A statement with effects may set any variable or module that it mentions.
    holders = (each for each in whole if not isinstance(each, ast.FunctionDef | ast.ClassDef))
    variables = {name for each in holders for name in _bound(each)} - declaring
    sets = [
        names or _bound(each) | (_names(each) & variables)
        for names, each in zip(defined, bare, strict=True)
    ]
    needed = set(wanted)
    kept: dict[int, ast.stmt] = {}
    for statements, forced in (whole, set()), (bare, effects):
        while due := [
            place
            for place, names in enumerate(sets)
            if place not in kept and (place in forced or names & needed)
        ]:
            kept |= {place: statements[place] for place in due}
            needed = needed.union(*(_names(statements[place]) for place in due))
    return ast.Module([kept[place] for place in sorted(kept)], [])


def _one_import_each(statements: list[ast.stmt]) -> Iterator[ast.stmt]:
    for each in statements:
        if isinstance(each, ast.ImportFrom):
            yield from (ast.ImportFrom(each.module, [name], each.level) for name in each.names)
        else:
            yield each


def _without_arguments(statement: ast.stmt, declaring: set[str]) -> ast.stmt:
    """Only outside functions: a registry or a decorator could make one part of a measure."""
    waiting: list[ast.AST] = [statement := deepcopy(statement)]
    while waiting:
        if isinstance(node := waiting.pop(), ast.Call) and _calls(node, declaring):
            node.args, node.keywords = [], []
        elif not isinstance(node, ast.FunctionDef | ast.Lambda):
            waiting += ast.iter_child_nodes(node)
    return statement


def _calls(node: ast.AST | None, functions: set[str]) -> bool:
    return isinstance(node, ast.Call) and getattr(node.func, "id", None) in functions


def _only_defines(
    statement: ast.stmt, declaring: set[str], is_library: Callable[[str], bool]
) -> set[str]:
    """The names that a statement binds, if it does nothing else."""
    match statement:
        case ast.FunctionDef(decorator_list=[]) | ast.ClassDef(decorator_list=[]):
            return {statement.name}
        case ast.ImportFrom(module=str(module), names=[alias], level=0) if is_library(module):
            return {alias.asname or alias.name}
        case (
            ast.Assign(targets=[ast.Name(id=name)], value=value)
            | ast.AnnAssign(target=ast.Name(id=name), value=value)
        ) if isinstance(value, _LITERALS) or _calls(value, declaring):
            return {name}
    return set()


def _bound(statement: ast.stmt) -> set[str]:
    nodes = list(ast.walk(statement))
    stored = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    stored |= {n.asname or n.name.partition(".")[0] for n in nodes if isinstance(n, ast.alias)}
    return stored | {n.name for n in nodes if isinstance(n, ast.FunctionDef | ast.ClassDef)}


def _names(tree: ast.AST) -> set[str]:
    """Variables, attributes and imported names alike, which errs towards keeping code."""
    fields = (getattr(node, key, None) for node in ast.walk(tree) for key in ("id", "attr", "name"))
    return {field for field in fields if isinstance(field, str)}
