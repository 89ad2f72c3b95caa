"""Finds the lines of a script that may make it play one game in two ways, without running it."""

import ast
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import zip_longest
from pathlib import PurePosixPath

from arena.players.bundle import Bundle
from arena.players.source_code import Found, called_name, dotted, imported, playing_code
from mill_common.words import shorten

_CURE = "use context.rng, or make one from context.seed in each game"
# The likeliest first.
_CAUSES = (
    f"makes a generator with no seed; {_CURE}",
    "throws away the seed that the game gave; leave the call out",
    "gives other values in every run; use context.rng",
    "may get None as its seed, which is no seed; give it context.seed in each game",
    "draws from PyTorch's generator; call torch.manual_seed(context.seed) in each game",
    f"is a generator that lives on from game to game; {_CURE}",
    "depends on the clock; to repeat a game, search to a fixed depth or count",
    "works in parallel, in an order that may change; try it with one thread",
    "keeps what earlier games left in it; keep it in a class Bot, as an attribute of self",
    "keeps results from earlier games, which matters if they rest on chance or on other state",
    "gives an address, which changes from run to run",
)
UNSEEDED, RESEEDED, ENTROPY, MAYBE, TORCH, SHARED, CLOCK, THREADS, KEPT, CACHE, ADDRESS = _CAUSES
_GENERATOR = (
    r"random\.Random|numpy\.random\."
    r"(default_rng|Generator|RandomState|SeedSequence|PCG64(DXSM)?|MT19937|Philox|SFC64)"
)
_CALLS = {
    UNSEEDED: _GENERATOR,
    RESEEDED: r"(numpy\.)?random\.seed|torch\.seed",
    ENTROPY: r"random\.SystemRandom|os\.(urandom|getrandom|getpid)|uuid\.uuid[14]|"
    r"secrets\.(choice|rand(below|bits)|token_(bytes|hex|urlsafe)|SystemRandom)",
    TORCH: r"torch\.(rand(n|int|perm)?(_like)?|multinomial|bernoulli|normal|distributions\.\w+)",
    CLOCK: r"time\.(time|perf_counter|monotonic|process_time|thread_time)(_ns)?|"
    r"datetime\.date(time)?\.(now|utcnow|today)|timeit\.default_timer|signal\.(alarm|setitimer)",
    THREADS: r"threading\.(Thread|Timer)|concurrent\.futures\.\w+Executor|joblib\.Parallel|"
    r"multiprocessing\.(\w+\.)?(Pool|ThreadPool|Process|get_context)",
    ADDRESS: "id",
}
_SEARCH = r"(arena|mill_engine[.\w]*)\.search"
_CHANGES = (
    *("append", "appendleft", "extend", "insert", "add", "update", "setdefault"),
    *("pop", "popleft", "popitem", "remove", "discard", "sort", "reverse", "rotate"),
)
_MOST_EACH = 3  # places for one cause
_MOST_ALIASES = 4  # in a row, which also ends a circle of them
_Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


def find_causes(bundle: Bundle, entry: str) -> list[str]:
    """A sentence for each, with its place. They are leads: not every one need touch a move."""
    code = _Code(playing_code(bundle, entry))
    places: dict[str, dict[str, str]] = {cause: {} for cause in _CAUSES}
    for one, what, cause in [*code.calls(), *code.state()]:
        places[cause].setdefault(one.place, shorten(what))
    return [
        f"{place}: {what} {cause}."
        for cause, found in places.items()
        for place, what in list(found.items())[:_MOST_EACH]
    ]


class _Code:
    """A bot's code, with what its names stand for. A name is `module.name`, whatever its scope."""

    def __init__(self, code: list[Found]) -> None:
        self._code = code
        self._meanings = cache(self._resolve)
        self._aliases: dict[str, set[str]] = defaultdict(set)
        self._function: dict[ast.AST, _Function] = {}  # the outermost one that a node runs in
        for one in code:
            for name, meaning in _aliases(one.node):
                self._aliases[f"{_module(one)}.{name}"].add(meaning)
            if isinstance(one.node, _Function) and one.node not in self._function:
                body = one.node.body if isinstance(one.node.body, list) else [one.node.body]
                self._function |= {node: one.node for part in body for node in ast.walk(part)}
        self._own = {function: _locals(function) for function in set(self._function.values())}
        self._attributes = {name for name in _stored(self._function) if name.startswith("self.")}

    def _resolve(self, module: str, name: str, depth: int = _MOST_ALIASES) -> set[str]:
        """All that a dotted name may stand for, through imports, assignments and helpers."""
        first, dot, rest = name.partition(".")
        found = {meaning + dot + rest for meaning in self._aliases.get(f"{module}.{first}", ())}
        found = found or {star[:-1] + name for star in self._aliases.get(f"{module}.*", ())}
        for full in {name, *found} if depth else ():
            parts = [module] * (full != name) + full.split(".")
            for at in range(len(parts) - 1):
                found |= self._meanings(parts[at], ".".join(parts[at + 1 :]), depth - 1)
        return found

    def _names(self, one: Found, node: ast.AST) -> set[str]:
        return self._meanings(_module(one), dotted(node)) | {dotted(node)}

    def _is(self, one: Found, node: ast.AST, pattern: str) -> bool:
        return any(re.fullmatch(pattern, name) for name in self._names(one, node))

    def calls(self) -> Iterator[tuple[Found, str, str]]:
        """Where it asks for something that differs from run to run."""
        seeds_torch = any(called_name(node) == "manual_seed" for node in self._function)
        for one in self._code:
            match one.node:
                case ast.Attribute(_, "seconds_left") | ast.Attribute(ast.Name("context"), "clock"):
                    yield one, f"context.{one.node.attr}", CLOCK
                case ast.keyword("default_factory", value) if self._is(one, value, _GENERATOR):
                    yield one, dotted(value), UNSEEDED
                case ast.ClassDef(name, [base, *_]) if self._is(one, base, _CALLS[THREADS]):
                    yield one, name, THREADS
                case ast.Call(function) if cause := self._cause(one, one.node):
                    if not (cause == TORCH and seeds_torch):
                        yield one, f"{dotted(function)}()", cause

    def _cause(self, one: Found, call: ast.Call) -> str | None:
        if "time" in (word.arg for word in call.keywords) and self._is(one, call.func, _SEARCH):
            return CLOCK
        cause = next((key for key in _CALLS if self._is(one, call.func, _CALLS[key])), None)
        seeds = [*call.args, *(word.value for word in call.keywords)]
        if cause not in (UNSEEDED, RESEEDED) or all(map(_is_none, seeds)):
            return cause
        return MAYBE if self._is(one, seeds[0], "None") else None

    def state(self) -> Iterator[tuple[Found, str, str]]:
        """Where it makes something once, at its import, that its functions go on to change."""
        classes = {one.node.name for one in self._code if isinstance(one.node, ast.ClassDef)}
        used = self._shared(lambda node: node)
        called, changed = self._shared(_called), self._shared(_changed)
        for one in (one for one in self._code if one.node not in self._function):
            for name, value in _lasting(one.node):
                if isinstance(value, ast.Call) and self._is(one, value.func, _GENERATOR):
                    if name in used and not self._cause(one, value):
                        yield one._replace(node=value), name, SHARED
                elif name in changed or (name in called and called_name(value) in classes):
                    yield one._replace(node=value), name, KEPT
            for decorator in getattr(one.node, "decorator_list", ()):
                wrapper = getattr(decorator, "func", decorator)
                if self._is(one, wrapper, r"functools\.(lru_)?cache"):
                    yield one._replace(node=decorator), f"@{dotted(wrapper)}", CACHE

    def _shared(self, pick: Callable[[ast.AST], ast.AST | None]) -> set[str]:
        """The names in what `pick` finds in the functions, less locals and an object's own."""
        found: set[str] = set()
        for one in self._code:
            node = pick(one.node) if one.node in self._function else None
            while isinstance(node, ast.Subscript):
                node = node.value
            for name in self._names(one, node) if node else ():
                parts, own = name.split("."), self._own[self._function[one.node]]
                if parts[0] not in own and ".".join(parts[:2]) not in self._attributes:
                    found.update(parts)
        return found


def _module(one: Found) -> str:
    return PurePosixPath(one.file.removesuffix("/__init__.py")).stem


def _is_none(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and node.value is None


def _stored(nodes: Iterable[ast.AST]) -> set[str]:
    return {dotted(node) for node in nodes if isinstance(getattr(node, "ctx", None), ast.Store)}


def _locals(function: _Function) -> set[str]:
    """A parameter's default outlives the call, and so may what `self` leads to."""
    nodes = list(ast.walk(function))
    names = _stored(nodes) | {node.arg for node in nodes if isinstance(node, ast.arg)}
    names -= {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
    return names - {"self", "cls", *dict(_lasting(function.args))}


def _lasting(node: ast.AST) -> Iterator[tuple[str, ast.AST]]:
    """The `_bindings` that can hold state, which a default such as None cannot."""
    for name, value in _bindings(node):
        if not (isinstance(node, ast.arguments) and isinstance(value, ast.Constant)):
            yield name, value


def _called(node: ast.AST) -> ast.AST | None:
    """The object whose method the node calls."""
    return getattr(node.func, "value", None) if isinstance(node, ast.Call) else None


def _changed(node: ast.AST) -> ast.AST | None:
    """What the node assigns to, or changes in place."""
    if isinstance(node, ast.Call) and called_name(node) == "shuffle":
        return next(iter(node.args), None)
    return node if _stored([node]) else _called(node) if called_name(node) in _CHANGES else None


def _bindings(node: ast.AST) -> Iterator[tuple[str, ast.AST]]:
    """The names that an assignment or a list of parameters gives a value, each with it."""
    match node:
        case ast.Assign(targets, value):
            for target in targets:
                parts = getattr(target, "elts", [target])
                values = getattr(value, "elts", []) if parts != [target] else [value]
                for part, own in zip_longest(parts, values[: len(parts)], fillvalue=value):
                    if name := dotted(part).rpartition(".")[2]:
                        yield name, own
        case ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
            yield name, value
        case ast.arguments(only, usual, _, named, named_defaults, _, defaults):
            given = zip(reversed([*only, *usual]), reversed(defaults), strict=False)
            for parameter, default in [*given, *zip(named, named_defaults, strict=True)]:
                if default:
                    yield parameter.arg, default


def _aliases(node: ast.AST) -> Iterator[tuple[str, str]]:
    """The names that the node makes stand for other dotted names, or for "None"."""
    if isinstance(node, ast.Import | ast.ImportFrom):
        for alias, full in zip(node.names, imported(node), strict=True):
            if alias.asname or isinstance(node, ast.ImportFrom):
                yield alias.asname or alias.name, full.lstrip(".")
    for name, value in _bindings(node):
        if meaning := "None" if _is_none(value) else dotted(value) or "".join(imported(value)):
            yield name, meaning
