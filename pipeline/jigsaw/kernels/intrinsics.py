"""What kernels need of the processor and numba does not offer: bit counts, unaligned words and vectors.

All of it is portable LLVM. Words are int64 and little-endian. With NUMBA_BOUNDSCHECK=1 every access is checked.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias, cast

from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_jitable, register_model, type_callable

from pipeline.compiled.jit import SETTINGS, Function

Flat: TypeAlias = Any
"""A contiguous array, or what `unchecked` makes of one."""

BYTE, WORD = ir.IntType(8), ir.IntType(64)
LOW_BITS = 0x0101010101010101  # of each byte in a word
GOLDEN = 0x9E3779B97F4A7C15 - (1 << 64)  # 2**64 over the golden ratio
AHEAD = 2048  # how many bytes before their turn to prefetch
NARROW, WIDE = 16, 64  # bytes in a vector

_intrinsic: Callable[[Callable[..., Any]], Any] = intrinsic


def inlined(function: Function) -> Function:
    """A helper that is typed once and copied into each caller, where constant arguments fold."""
    return cast(Function, register_jitable(forceinline=True, _nrt=False, **SETTINGS)(function))


@_intrinsic
def unchecked(typing: Any, arrays: Any) -> Any:
    """An array, or a named tuple of them, as bare pointers: no test for a negative index, and one word to pass."""
    if config.BOUNDSCHECK:
        return arrays(arrays), lambda context, builder, signature, args: _kept(context, builder, arrays, args[0])
    single = isinstance(arrays, types.Array)
    pointers = [types.CPointer(array.dtype) for array in ([arrays] if single else arrays)]
    result = pointers[0] if single else types.BaseTuple.from_types(pointers, arrays.instance_class)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        members = [(arrays, args[0])] if single else zip(arrays, cgutils.unpack_tuple(builder, args[0]), strict=True)
        data = [context.make_array(array)(context, builder, value).data for array, value in members]
        return data[0] if single else context.make_tuple(builder, result, data)

    return result(arrays), generate


def _kept(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if context.enable_nrt:
        context.nrt.incref(builder, kind, value)
    return value


def _address(context: Any, builder: Any, flat: Any, args: Any, value_type: Any) -> Any:
    """A pointer to a value at byte `args[1]` of `args[0]`."""
    data, at = args[:2]
    if isinstance(flat, types.Array):
        array = context.make_array(flat)(context, builder, data)
        data, size = array.data, builder.mul(array.nitems, array.itemsize)
        last = builder.add(at, WORD(context.get_abi_sizeof(value_type) - 1))
        cgutils.do_boundscheck(context, builder, last, size)
        with builder.if_then(builder.icmp_signed("<", at, WORD(0))):
            context.call_conv.return_user_exc(builder, IndexError, ("negative offset",))
    return builder.bitcast(builder.gep(builder.bitcast(data, BYTE.as_pointer()), [at]), value_type.as_pointer())


class Vector(types.Type):  # type: ignore[misc]
    """Bytes side by side, called lanes. They take `&`, `|`, `+` and `-`."""

    def __init__(self, lanes: int) -> None:
        self.lanes, self.llvm = lanes, ir.VectorType(BYTE, lanes)
        super().__init__(f"Vector{lanes}")


register_model(Vector)(lambda manager, vector: models.PrimitiveModel(manager, vector, vector.llvm))


def _loader(result: Any) -> Any:
    def load(typing: Any, flat: Any, at: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            value_type = context.get_value_type(result)
            return builder.load(_address(context, builder, flat, args, value_type), align=1, typ=value_type)

        return result(flat, types.int64), generate

    return _intrinsic(load)


load_word, load_narrow, load_wide = map(_loader, (types.int64, Vector(NARROW), Vector(WIDE)))


@_intrinsic
def store(typing: Any, flat: Any, at: Any, value: Any) -> Any:
    """Write a word or a vector at any byte."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, flat, args, args[2].type), align=1)

    return types.none(flat, types.int64, types.unliteral(value)), generate


@_intrinsic
def prefetch(typing: Any, flat: Any, at: Any) -> Any:
    """Say that a byte will be read soon. It need not exist."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        if isinstance(flat, types.CPointer):
            reading_kept_data = map(ir.IntType(32), (0, 3, 1))
            _call(
                builder, "prefetch.p0", ir.VoidType(), _address(context, builder, flat, args, BYTE), *reading_kept_data
            )

    return types.none(flat, types.int64), generate


def _call(builder: Any, name: str, result: Any, *args: Any) -> Any:
    function_type = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, function_type, f"llvm.{name}"), args)


def _on_words(name: str, *flags: bool) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _call(builder, f"{name}.i64", WORD, *args, *map(ir.IntType(1), flags))

    return _intrinsic(lambda typing, word: (types.int64(types.int64), generate))


lowest_one = _on_words("cttz", False)
reversed_bits, reversed_bytes = _on_words("bitreverse"), _on_words("bswap")


@_intrinsic
def shift_down(typing: Any, word: Any, bits: Any) -> Any:
    """`word >> bits`, with zeros coming in."""
    return types.int64(types.int64, types.int64), lambda context, builder, signature, args: builder.lshr(*args)


@_intrinsic
def times(typing: Any, a: Any, b: Any) -> Any:
    """`a * b`, wrapping around. numba tells LLVM that its own signed products never do."""
    return types.int64(types.int64, types.int64), lambda context, builder, signature, args: builder.mul(*args)


@inlined
def first_bits(count: int) -> int:
    """The lowest `count` bits of each byte."""
    return times(LOW_BITS, (1 << count) - 1)


@_intrinsic
def pick(typing: Any, condition: Any, yes: Any, no: Any) -> Any:
    """`yes if condition else no`, with no jump to guess wrong."""
    signature = types.int64(types.boolean, types.int64, types.int64)
    return signature, lambda context, builder, signature, args: builder.select(*args)


@inlined
def gathered(word: int) -> int:
    """The lowest bit of each byte, as one byte."""
    return shift_down(times(word & LOW_BITS, 0x0102040810204080), 56)


@inlined
def table_bits(cells: int) -> int:
    """The bits that number the cells of a hash table with at least that many."""
    bits = 1
    while 1 << bits < cells:
        bits += 1
    return bits


@inlined
def hashed(word: int, bits: int) -> int:
    return shift_down(times(word, GOLDEN), 64 - bits)


@_intrinsic
def spread(typing: Any, like: Any, byte: Any) -> Any:
    """A vector as wide as `like` with `byte` in every lane."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        index = ir.IntType(32)
        first = builder.insert_element(args[0], args[1], index(0))
        return builder.shuffle_vector(first, first, ir.VectorType(index, like.lanes)(None))

    return like(like, types.uint8), generate


@_intrinsic
def equal_lanes(typing: Any, a: Any, b: Any) -> Any:
    """255 in the lanes where two vectors agree, and 0 in the others."""
    return a(a, b), lambda context, builder, signature, args: builder.sext(builder.icmp_unsigned("==", *args), a.llvm)


@_intrinsic
def is_zero(typing: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        words = builder.bitcast(args[0], ir.VectorType(WORD, vector.lanes // 8))
        union = _call(builder, f"vector.reduce.or.v{vector.lanes // 8}i64", WORD, words)
        return builder.icmp_unsigned("==", union, WORD(0))

    return types.boolean(vector), generate


def _allow(instruction: str, *operators: Any) -> None:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return getattr(builder, instruction)(*args)

    for function in operators:
        type_callable(function)(lambda typing: lambda a, b: a if isinstance(a, Vector) and a == b else None)
        lower_builtin(function, Vector, Vector)(generate)


_allow("and_", operator.and_, operator.iand)
_allow("or_", operator.or_, operator.ior)
_allow("add", operator.add)
_allow("sub", operator.sub)
