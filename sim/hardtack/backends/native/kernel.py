"""Compiling blocks to machine code, and playing runs through it."""

import ctypes
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from threading import Lock

import numpy as np
from numpy import ndarray

from hardtack.backends.native import driver
from hardtack.backends.native.layout import (
    ALIGNMENT,
    HEADER_BYTES,
    MOST_LANES,
    Header,
    MemoryLayout,
    Need,
    aligned,
)
from hardtack.backends.native.memo import Memo, shift_of
from hardtack.backends.native.narrowing import Narrowing
from hardtack.backends.native.statements import Module
from hardtack.backends.tallies import MOMENTS, PARTIAL_SUMS, DailyHistograms
from hardtack.collector import collector_paused
from hardtack.ir.rng import run_keys
from hardtack.ir.statements import Block, ParameterRead
from hardtack.ir.values import Slot, interned, load

_P, _I = ctypes.c_void_p, ctypes.c_int64
_ASK = ctypes.CFUNCTYPE(ctypes.c_uint64, _I, ctypes.c_uint64)
_COMPILING = Lock()
_MOST_KEPT = 32


@dataclass(frozen=True)
class Processor:
    name: str
    features: str

    @property
    def bits(self) -> int:
        """The width of its vectors."""
        return 512 if "+avx512dq" in self.features else 256 if "+avx2" in self.features else 128

    @property
    def lanes(self) -> int:
        return self.bits // 16

    @property
    def lanes_for_long_jobs(self) -> int:
        """With AVX-512, twice the lanes play faster, but take half as long again to compile."""
        return MOST_LANES if self.bits == 512 else self.lanes


@cache
def processor() -> Processor | None:
    """None where llvmlite is missing or cannot start, or the system will not run its code."""
    try:
        import llvmlite.binding as llvm

        llvm.check_jit_execution()
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
    except Exception:  # each version and each broken installation fails in its own way
        return None
    if sys.platform == "win32":
        # LLVM takes the first `pow` in the process. That may be msvcrt's, whose last bit differs.
        numpys = ctypes.cast(ctypes.CDLL("ucrtbase").pow, _P)
        llvm.add_symbol("pow", numpys.value)
    try:
        return Processor(llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten())
    except RuntimeError:  # LLVM cannot list every processor's features
        return Processor("", "")


class MachineCode:
    """Code that is compiled in haste takes half the time to make, and half as long again to run."""

    def __init__(self, text: str, cpu: Processor, in_haste: bool) -> None:
        import llvmlite.binding as llvm

        self.in_haste, began = in_haste, time.perf_counter()
        target = llvm.Target.from_triple(llvm.get_process_triple())
        machine = target.create_target_machine(
            cpu.name, cpu.features, opt=0 if in_haste else 1, jit=True
        )
        module = llvm.parse_assembly(text)
        tuning = llvm.create_pipeline_tuning_options(speed_level=1)
        passes = llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.run(module, llvm.create_pass_builder(machine, tuning))
        self._engine = llvm.create_mcjit_compiler(module, machine)
        self._engine.finalize_object()
        address = self._engine.get_function_address("play")
        self.play = ctypes.CFUNCTYPE(None, _P, _P, _I, _P, _I)(address)
        self.seconds_to_compile, self.seconds_played = time.perf_counter() - began, 0.0

    def serves(self, in_haste: bool) -> bool:
        """Hasty code stops serving once it has lost the time that better would take to make."""
        if not self.in_haste:
            return True
        return in_haste and self.seconds_played < 6 * self.seconds_to_compile


_COMPILED: dict[tuple[str, Processor], MachineCode] = {}


def any_compiled() -> bool:
    return bool(_COMPILED)


@lru_cache(maxsize=2)
def _memo(seed: int) -> Memo:
    return Memo(seed)


@lru_cache(maxsize=64)
def _keys(start: int, stop: int) -> ndarray:
    return run_keys(np.arange(start, stop + MOST_LANES))


def _addresses(array: ndarray, rows: ndarray) -> ndarray:
    return array.ctypes.data + rows * array.strides[0]


class Kernel:
    """Some blocks as native code. The last closes a run, and an itinerary orders the others."""

    @collector_paused()
    def __init__(
        self,
        blocks: Sequence[Block],
        itinerary: Sequence[int],
        cell: Slot,
        travelling: Slot,
        cpu: Processor,
        lanes: int,
    ) -> None:
        self._itinerary = np.array(itinerary, np.int32)
        narrowing = Narrowing(blocks, np.bincount([*itinerary, len(blocks) - 1]).tolist())
        self.cpu, self.layout = cpu, MemoryLayout(lanes, int(cell.high) + 1, narrowing)
        module = Module(narrowing.blocks, self.layout, load(cell), cpu.bits == 512)
        self.text = driver.source(module, len(blocks), cell, travelling)
        self._pool, self._shared = self.layout.pool(False), interned(self.layout.pool(True))
        self._code = _COMPILED.get((self.text, cpu))

    @property
    def is_compiled(self) -> bool:
        return (self._code or _COMPILED.get((self.text, self.cpu))) is not None

    def compiled(self, in_haste: bool = False) -> MachineCode:
        if self._code and self._code.serves(in_haste):
            return self._code
        with _COMPILING:
            code = _COMPILED.pop((self.text, self.cpu), self._code)
            if not (code and code.serves(in_haste)):
                code = MachineCode(self.text, self.cpu, in_haste and not code)
            self._code = _COMPILED[self.text, self.cpu] = code
            if len(_COMPILED) > _MOST_KEPT:
                del _COMPILED[next(iter(_COMPILED))]
            return code

    def play(
        self,
        jobs: Sequence[tuple[int, int, int, Sequence[int]]],
        seed: int,
        bands: tuple[DailyHistograms, ndarray] | None = None,
        keep: bool = True,
    ) -> tuple[ndarray, ndarray, ndarray, set[str]] | None:
        """Plays each job's cell from one run up to another. Returns None if a run failed.

        Otherwise returns a row of runs for each output, empty without `keep`; each job's first run
        and `tallies.moments`; and the settings that runs read.
        """
        size = sum(stop - start for _, start, stop, _ in jobs) * keep
        # Rows a power of two apart would all fall in the same lines of the processor's cache.
        row = max(size & -PARTIAL_SUMS, driver.STRETCH) + 5 * PARTIAL_SUMS + 8
        out = np.empty((len(self.layout.outputs), row))
        if _memo(seed).is_full and _memo(seed).user is not self.text:
            _memo.cache_clear()
        code, memo, layout = self._code or self.compiled(), _memo(seed), self.layout
        memo.user = self.text
        before, state = aligned(8 * len(layout.words), layout.size + 2 * ALIGNMENT)
        words, header = before.view(np.uint64), state[:HEADER_BYTES].view(np.uint64)
        for owner, position in layout.words.items():
            if not isinstance(owner, ParameterRead):
                words[position] = memo.question_for(owner)
        raised, tables = list[BaseException](), list[ndarray]()

        def use_latest() -> None:
            tables.append(table := memo.table)  # native code may still be reading the one before
            header[Header.MEMO], header[Header.MEMO_SHIFT] = table.ctypes.data, shift_of(table)

        def ask(need: int, number: int) -> int:
            try:
                if need == Need.ANSWER:
                    if memo.table is not tables[-1]:
                        use_latest()
                    return memo.learn(number)
                assert bands
                figures = header[Header.FIGURES :][: layout.lanes].view(float)
                day, series = divmod(number, len(bands[0].scales))
                bands[0].fit(series, day, figures)
            except (ValueError, FloatingPointError):
                header[Header.FAULT] = 1
            except BaseException as error:  # such as Ctrl-C, which cannot pass through native code
                header[Header.FAULT] = 1
                raised.append(error)
            return 0

        use_latest()
        callback = _ASK(ask)
        # ctypes.cast would tie the callback in a cycle, and so keep this call's arrays alive.
        header[Header.ASK] = _P.from_buffer(callback).value or 0
        header[Header.OUT_STRIDE] = out.strides[0]
        arrays = {Header.SHARED_POOL: self._shared}
        if bands:
            histograms, sums = bands
            arrays |= {
                Header.SCALES: histograms.scales,
                Header.COUNTS: histograms.counts,
                Header.SUMS: sums,
            }
            header[Header.SERIES], header[Header.DAYS] = histograms.scales.shape
            header[Header.BINS] = histograms.bins
        for word, array in arrays.items():
            header[word] = array.ctypes.data
        firsts = np.empty((len(jobs), len(out)))
        moments = np.empty((*firsts.shape, len(MOMENTS), PARTIAL_SUMS))
        keys = [_keys(start, stop) for _, start, stop, _ in jobs]
        cells, starts, stops = np.array([job[:3] for job in jobs], np.int64).T
        arguments = np.array([job[3] for job in jobs], np.int32)
        assert all(slot.position < arguments.shape[1] for slot in layout.arguments)
        sizes, rows = stops - starts, np.arange(len(jobs))
        fields = {
            "pool": _addresses(self._pool, cells),
            "keys": [own.ctypes.data for own in keys],
            "runs": sizes,
            "cell": cells,
            "arguments": _addresses(arguments, rows),
            "out": _addresses(out[0], sizes.cumsum() - sizes if keep else 0 * rows),
            "kept": np.full(len(jobs), 2**31 - 1 if keep else driver.STRETCH - 1),
            "firsts": _addresses(firsts, rows),
            "moments": _addresses(moments, rows),
        }
        described = np.stack([fields[name] for name in driver.JOB], axis=1, dtype=np.int64)
        steps, began = self._itinerary, time.perf_counter()
        code.play(
            state.ctypes.data, described.ctypes.data, len(jobs), steps.ctypes.data, len(steps)
        )
        code.seconds_played += time.perf_counter() - began
        if raised:
            raise raised[0]
        if header[Header.FAULT]:
            return None
        flagged = (owner for owner, position in layout.words.items() if words[position])
        read = {path for each in flagged if isinstance(each, ParameterRead) for path in each.paths}
        return out[:, :size], firsts, moments, read
