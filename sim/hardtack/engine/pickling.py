"""The user's Python as it is now: sent whole to a cluster, and described so that edits show."""

import dis
import io
import site
import sys
import sysconfig
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from hashlib import sha256
from pathlib import Path
from types import CodeType, FunctionType, ModuleType

import cloudpickle

from hardtack.errors import Place

_CACHED = type(cache(print))


@cache
def _is_installed(file: str) -> bool:
    homes = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    path = Path(file).resolve()
    return "site-packages" in path.parts or any(
        path.is_relative_to(Path(home).resolve())
        for home in (*homes, str(Path(__file__).parents[1]))
        if Path(home) != Path(sys.prefix)  # on Windows, site lists the whole environment too
    )


def _own_modules(functions: Iterable[Callable[..., object]]) -> dict[str, ModuleType]:
    """The modules that are not installed libraries, and any that define these functions."""
    homes = {"__main__", *(f.__module__ for f in functions if isinstance(f, FunctionType))}
    found = {}
    for name, module in list(sys.modules.items()):
        if type(module) is ModuleType and module.__name__ == name:
            file = vars(module).get("__file__") or next(iter(vars(module).get("__path__", ())), "")
            if name in homes or (file and not _is_installed(file)):
                found[name] = module
    return found


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, thing: object) -> object:
        # A function under `@cache` would otherwise travel by name.
        if isinstance(thing, _CACHED) and thing.__module__ in self.own:
            given = thing.cache_parameters()
            return _cached, (thing.__wrapped__, given["maxsize"], given["typed"])
        return super().reducer_override(thing)


def _cached(function: Callable[..., object], maxsize: int | None, typed: bool) -> object:
    return lru_cache(maxsize, typed)(function)


def by_value(data: object, functions: Iterable[Callable[..., object]]) -> bytes:
    """A pickle that holds the user's code and constants, not just the names to import them by."""
    pickler = _Pickler(file := io.BytesIO())
    pickler.own = _own_modules(functions)
    added = pickler.own.keys() - cloudpickle.list_registry_pickle_by_value()
    try:
        for name in added:
            cloudpickle.register_pickle_by_value(pickler.own[name])
        pickler.dump(data)
    except Exception as error:  # an object's own way of pickling may raise anything
        raise Place("options").error(
            f"your Python functions use something that cannot be sent to a cluster ({error}). "
            "Take it out of them and their modules, or run on this machine."
        ) from None
    finally:
        for name in added & cloudpickle.list_registry_pickle_by_value():
            cloudpickle.unregister_pickle_by_value(pickler.own[name])
    return file.getvalue()


def fingerprint(functions: list[list[Callable[..., object]]]) -> str:
    """A digest of the functions, and of the helpers and constants that they lead to.

    Unlike a pickle, it is the same in every process, and ignores comments and line numbers.
    """
    own = _own_modules(f for some in functions for f in some)
    seen: dict[int, tuple[object, str]] = {}

    def digest(thing: object) -> str:
        if thing is None or type(thing) in (bool, int, float, complex, str):
            return repr(thing)
        if isinstance(thing, bytes | bytearray):
            return sha256(thing).hexdigest()
        if id(thing) not in seen:
            seen[id(thing)] = thing, "cycle"  # holding the thing keeps its id from being reused
            parts = [digest(part) for part in _parts(thing, own)]
            text = repr(sorted(parts) if isinstance(thing, set | frozenset) else parts)
            seen[id(thing)] = thing, sha256((type(thing).__name__ + text).encode()).hexdigest()
        return seen[id(thing)][1]

    return digest(functions)


def _parts(thing: object, own: dict[str, ModuleType]) -> Iterable[object]:
    """What decides how a thing behaves. A library's modules, classes and globals go by name."""
    match thing:
        case list() | tuple() | set() | frozenset():
            return thing
        case dict():
            return thing.items()
        case CodeType():
            return thing.co_code, thing.co_consts, thing.co_names
        case FunctionType():
            cells = [cell.cell_contents for cell in thing.__closure__ or () if cell != type(cell)()]
            given = thing.__code__, thing.__defaults__, thing.__kwdefaults__, vars(thing), cells
            mine = thing.__globals__.get("__name__") in own or thing.__module__ not in sys.modules
            return *given, list(_globals_used(thing, own)) if mine else thing.__module__
        case ModuleType() | type():
            home = thing.__module__ if isinstance(thing, type) else thing.__name__
            inside = vars(thing).items() if home in own else ()
            kept = [(k, v) for k, v in inside if not k.startswith(("__", "_abc")) or callable(v)]
            return home, thing.__name__, getattr(thing, "__bases__", ()), kept
        case property():
            return thing.fget, thing.fset
        case _ if isinstance(thing, _CACHED | staticmethod | classmethod):
            return [thing.__wrapped__]
    try:
        recipe = thing.__reduce_ex__(4)
    except Exception:  # such as a lock or an open file, which holds no rule
        return [getattr(thing, "__dict__", None)]
    return [list(part) if isinstance(part, Iterator) else part for part in recipe]


def _globals_used(function: FunctionType, own: dict[str, ModuleType]) -> Iterator[object]:
    """Each global that a function names. Of the user's modules, only the attributes it names."""
    codes = [function.__code__]
    for code in codes:
        codes += [inner for inner in code.co_consts if isinstance(inner, CodeType)]
    steps = [step for code in codes for step in dis.get_instructions(code)]
    names = dict.fromkeys(name for code in codes for name in code.co_names)
    read = [step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")]
    found = [function.__globals__.get(name) for name in read]
    found += [own.get(step.argval) for step in steps if step.opname == "IMPORT_NAME"]
    opened = set()
    for value in found:
        if not (isinstance(value, ModuleType) and value.__name__ in own):
            yield value
        elif value not in opened:
            opened.add(value)
            found += [vars(value)[name] for name in names if name in vars(value)] or [(value,)]
