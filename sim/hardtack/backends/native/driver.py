"""The fixed part of a kernel: the loops over jobs, blocks of runs and steps, in LLVM's text."""

from hardtack.backends.native.layout import (
    ALIGNMENT,
    HASH,
    HEADER_BYTES,
    Header,
    MemoryLayout,
    Need,
)
from hardtack.backends.native.statements import Module
from hardtack.backends.tallies import MOMENTS, PARTIAL_SUMS
from hardtack.ir.values import RUN_KEY, Slot

JOB = ("pool", "keys", "runs", "cell", "arguments", "out", "kept", "firsts", "moments")
"""The 8-byte words that describe each job. A run's column of `out` is its number & `kept`."""
_NUMBERS = ("runs", "cell", "kept")
"""Those that are not addresses."""
STRETCH = 512
"""Results are summed after this many runs, while they are still in the processor's cache."""


def source(module: Module, steps: int, cell: Slot, travelling: Slot) -> str:
    """A whole kernel. Its last step closes a run; the others are played as an itinerary says."""
    functions = [
        *module.functions,
        _play(module.layout, steps, cell, travelling),
        _ANSWER,
        _ANSWERS,
        _MOMENTS,
    ]
    attributes = (
        'attributes #0 = { nounwind "min-legal-vector-width"="1024" "prefer-vector-width"="512" }'
    )
    weights = '!0 = !{!"branch_weights", i32 1, i32 2000}'
    return "\n".join([*sorted(module.declared), *functions, attributes, weights])


def _within(lanes: int) -> str:
    """Sets %within in the first %left lanes."""
    whole = f"<{lanes} x i32>"
    return f"""%left.one = insertelement {whole} poison, i32 %left, i32 0
%lefts = shufflevector {whole} %left.one, {whole} poison, {whole} zeroinitializer
%within = icmp sgt {whole} %lefts, <{", ".join(f"i32 {n}" for n in range(lanes))}>"""


def _play(layout: MemoryLayout, steps: int, cell: Slot, travelling: Slot) -> str:
    n = layout.lanes
    keys_at, cell_at, travelling_at = map(layout.offset, (RUN_KEY, cell, travelling))
    arguments = "\n".join(
        f"%argument{k}.at = getelementptr i32, ptr %arguments, i64 {slot.position}\n"
        f"%argument{k} = load i32, ptr %argument{k}.at\n"
        f"%argument{k}.slot = getelementptr i8, ptr %state, i64 {layout.offset(slot)}\n"
        f"store i32 %argument{k}, ptr %argument{k}.slot"
        for k, slot in enumerate(layout.arguments)
    )
    end = -(-(layout.size + 1) // ALIGNMENT) * ALIGNMENT
    given = f"ptr %state, ptr %pool, i{n} %lanes"
    words = "\n".join(
        f"%{name}.at = getelementptr [{len(JOB)} x i64], ptr %jobs, i64 %job, i64 {position}\n"
        f"%{name} = load {'i32' if name in _NUMBERS else 'ptr'}, ptr %{name}.at"
        for position, name in enumerate(JOB)
    )
    cases = "\n".join(
        f"s{s}:\ncall void @step{s}({given})\nbr label %stepped" for s in range(steps - 1)
    )
    return f"""
define void @play(ptr %state, ptr %jobs, i64 %count, ptr %itinerary, i64 %length) #0 {{
entry:
%keys.slot = getelementptr i8, ptr %state, i64 {keys_at}
%cell.slot = getelementptr i8, ptr %state, i64 {cell_at}
%travelling.slot = getelementptr i8, ptr %state, i64 {travelling_at}
%out.slot = getelementptr i64, ptr %state, i64 {Header.OUT}
%partial.slot = getelementptr i64, ptr %state, i64 {Header.PARTIAL_SUM}
%stride.at = getelementptr i64, ptr %state, i64 {Header.OUT_STRIDE}
%stride = load i64, ptr %stride.at
br label %next.job
next.job:
%job = phi i64 [0, %entry], [%job.next, %job.done]
{words}
br label %block
block:
%first = phi i32 [0, %next.job], [%first.next, %summed]
br label %clear
clear:
%byte = phi i64 [{HEADER_BYTES}, %block], [%byte.next, %clear]
%byte.at = getelementptr i8, ptr %state, i64 %byte
store <{ALIGNMENT} x i8> zeroinitializer, ptr %byte.at, align 64
%byte.next = add i64 %byte, {ALIGNMENT}
%unclear = icmp ult i64 %byte.next, {end}
br i1 %unclear, label %clear, label %open
open:
%left = sub i32 %runs, %first
{_within(n)}
%lanes = bitcast <{n} x i1> %within to i{n}
%keys.first = getelementptr i32, ptr %keys, i32 %first
%own.keys = load <{n} x i32>, ptr %keys.first, align 4
store <{n} x i32> %own.keys, ptr %keys.slot, align 4
store i32 %cell, ptr %cell.slot
{arguments}
%place = and i32 %first, %kept
%out.first = getelementptr double, ptr %out, i32 %place
store ptr %out.first, ptr %out.slot
%partial = and i32 %first, {PARTIAL_SUMS - 1}
%partial.wide = zext i32 %partial to i64
store i64 %partial.wide, ptr %partial.slot
br label %step
step:
%turn = phi i64 [0, %open], [%turn.next, %sound]
%which.at = getelementptr i32, ptr %itinerary, i64 %turn
%which = load i32, ptr %which.at
switch i32 %which, label %stepped [{" ".join(f"i32 {s}, label %s{s}" for s in range(steps - 1))}]
{cases}
stepped:
%fault = load i64, ptr %state
%failed = icmp ne i64 %fault, 0
br i1 %failed, label %done, label %sound
sound:
%travelling = load <{n} x i32>, ptr %travelling.slot, align 4
%each = icmp ne <{n} x i32> %travelling, zeroinitializer
%some = bitcast <{n} x i1> %each to i{n}
%any = icmp ne i{n} %some, 0
%turn.next = add i64 %turn, 1
%more = icmp ult i64 %turn.next, %length
%onward = and i1 %any, %more
br i1 %onward, label %step, label %close
close:
call void @step{steps - 1}({given})
%first.next = add i32 %first, {n}
%unfinished = icmp slt i32 %first.next, %runs
%along = and i32 %first.next, {STRETCH - 1}
%partway = icmp ne i32 %along, 0
%later = and i1 %unfinished, %partway
br i1 %later, label %summed, label %sum
sum:
%start = and i32 %first, {-STRETCH}
%start.place = and i32 %start, %kept
%values = getelementptr double, ptr %out, i32 %start.place
%stop = select i1 %unfinished, i32 %first.next, i32 %runs
%size = sub i32 %stop, %start
%opens = icmp eq i32 %start, 0
call void @moments(ptr %values, i64 %stride, i64 {len(layout.outputs)}, i32 %size, i1 %opens,
    ptr %firsts, ptr %moments)
br label %summed
summed:
br i1 %unfinished, label %block, label %job.done
job.done:
%job.next = add i64 %job, 1
%waiting = icmp ult i64 %job.next, %count
br i1 %waiting, label %next.job, label %done
done:
ret void
}}"""


# Looks further along the memo, and at an empty place asks Python. After a fault it gives the
# address of a table of dice with no faces to search.
_ANSWER = f"""
@nothing = internal constant [2 x i64] zeroinitializer
define internal i64 @answer(ptr %state, i64 %question) #0 {{
entry:
%memo.at = getelementptr i64, ptr %state, i64 {Header.MEMO}
%memo = load ptr, ptr %memo.at
%shift.at = getelementptr i64, ptr %state, i64 {Header.MEMO_SHIFT}
%shift = load i64, ptr %shift.at
%hashed = mul i64 %question, {HASH - 2**64}
%start = lshr i64 %hashed, %shift
br label %look
look:
%place = phi i64 [%start, %entry], [%further, %other]
%tag.at = getelementptr [2 x i64], ptr %memo, i64 %place
%tag = load atomic i64, ptr %tag.at acquire, align 8
%found = icmp eq i64 %tag, %question
br i1 %found, label %give, label %other
other:
%further = add i64 %place, 1
%empty = icmp eq i64 %tag, 0
br i1 %empty, label %missing, label %look
missing:
%fault = load i64, ptr %state
%failed = icmp ne i64 %fault, 0
br i1 %failed, label %fail, label %ask
ask:
%ask.at = getelementptr i64, ptr %state, i64 {Header.ASK}
%python = load ptr, ptr %ask.at
%given = call i64 %python(i64 {Need.ANSWER}, i64 %question)
%silent = icmp eq i64 %given, 0
br i1 %silent, label %fail, label %tell
tell:
ret i64 %given
give:
%answer.at = getelementptr i64, ptr %tag.at, i64 1
%answer = load i64, ptr %answer.at
ret i64 %answer
fail:
ret i64 ptrtoint (ptr @nothing to i64)
}}"""

# Replaces each of some questions by its answer. Neighbours mostly ask the same.
_ANSWERS = """
define internal void @answers(ptr %state, ptr %questions, i32 %count) #0 {
entry:
br label %lane
lane:
%n = phi i32 [0, %entry], [%n.next, %keep]
%last = phi i64 [0, %entry], [%question, %keep]
%known = phi i64 [0, %entry], [%answer, %keep]
%at = getelementptr i64, ptr %questions, i32 %n
%question = load i64, ptr %at
%same = icmp eq i64 %question, %last
br i1 %same, label %keep, label %ask
ask:
%given = call i64 @answer(ptr %state, i64 %question)
br label %keep
keep:
%answer = phi i64 [%known, %lane], [%given, %ask]
store i64 %answer, ptr %at
%n.next = add i32 %n, 1
%more = icmp slt i32 %n.next, %count
br i1 %more, label %lane, label %done
done:
ret void
}"""

_WIDE = f"<{PARTIAL_SUMS} x double>"
_LOADED = "\n".join(
    f"%{name}.at = getelementptr [{len(MOMENTS)} x {_WIDE}], ptr %into, i64 %column, i64 {n}\n"
    f"%{name}.held = load {_WIDE}, ptr %{name}.at, align 8\n"
    f"%{name}.first = select i1 %opens, {_WIDE} splat (double {start}), {_WIDE} %{name}.held"
    for n, (name, start) in enumerate(
        zip(MOMENTS, [*["0.0"] * 4, "0x7FF0000000000000", "0xFFF0000000000000"], strict=True)
    )
)
_CARRIED = "\n".join(f"%{m} = phi {_WIDE} [%{m}.first, %row], [%{m}.next, %runs]" for m in MOMENTS)
_STORED = "\n".join(f"store {_WIDE} %{m}.next, ptr %{m}.at, align 8" for m in MOMENTS)

# As `tallies.moments`, for one more stretch of a job's runs.
_MOMENTS = f"""
define internal void @moments(ptr %values, i64 %stride, i64 %columns, i32 %length, i1 %opens,
    ptr %firsts, ptr %into) #0 {{
entry:
br label %row
row:
%column = phi i64 [0, %entry], [%column.next, %keep]
%offset = mul i64 %column, %stride
%start = getelementptr i8, ptr %values, i64 %offset
%head.at = getelementptr double, ptr %firsts, i64 %column
%head.from = select i1 %opens, ptr %start, ptr %head.at
%head = load double, ptr %head.from
store double %head, ptr %head.at
{_LOADED}
%sound = fcmp ord double %head, 0.0
%pivot = select i1 %sound, double %head, double 0.0
%pivot.one = insertelement {_WIDE} poison, double %pivot, i32 0
%pivots = shufflevector {_WIDE} %pivot.one, {_WIDE} poison, <{PARTIAL_SUMS} x i32> zeroinitializer
br label %runs
runs:
%first = phi i32 [0, %row], [%first.next, %runs]
{_CARRIED}
%left = sub i32 %length, %first
{_within(PARTIAL_SUMS)}
%at = getelementptr double, ptr %start, i32 %first
%read = load {_WIDE}, ptr %at, align 8
%x = select <{PARTIAL_SUMS} x i1> %within, {_WIDE} %read, {_WIDE} splat (double 0x7FF8000000000000)
%known = fcmp ord {_WIDE} %x, zeroinitializer
%apart = fsub {_WIDE} %x, %pivots
%gap = select <{PARTIAL_SUMS} x i1> %known, {_WIDE} %apart, {_WIDE} zeroinitializer
%one = select <{PARTIAL_SUMS} x i1> %known, {_WIDE} splat (double 1.0), {_WIDE} zeroinitializer
%square = fmul {_WIDE} %gap, %gap
%cube = fmul {_WIDE} %square, %gap
%count.next = fadd {_WIDE} %count, %one
%gaps.next = fadd {_WIDE} %gaps, %gap
%squares.next = fadd {_WIDE} %squares, %square
%cubes.next = fadd {_WIDE} %cubes, %cube
%lower = fcmp olt {_WIDE} %x, %lowest
%lowest.next = select <{PARTIAL_SUMS} x i1> %lower, {_WIDE} %x, {_WIDE} %lowest
%higher = fcmp ogt {_WIDE} %x, %highest
%highest.next = select <{PARTIAL_SUMS} x i1> %higher, {_WIDE} %x, {_WIDE} %highest
%first.next = add i32 %first, {PARTIAL_SUMS}
%more = icmp slt i32 %first.next, %length
br i1 %more, label %runs, label %keep
keep:
{_STORED}
%column.next = add i64 %column, 1
%rows = icmp ult i64 %column.next, %columns
br i1 %rows, label %row, label %done
done:
ret void
}}"""
