"""What is timed."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal, TypeAlias

Shape: TypeAlias = tuple[int, ...]


@dataclass(frozen=True)
class Operand:
    """Random elements: normal, positive, all different, true or false, or indices below `limit`."""

    shape: Shape
    kind: Literal["normal", "positive", "distinct", "mask", "indices"] = "normal"
    limit: int = 0
    is_transposed: bool = False  # A view, whose last two axes are swapped in memory.


@dataclass(frozen=True)
class Row:
    """Each library's expression, in which `xp` is the library and `nn` its layers.

    NumPy's also gives the reference, on float64 copies of the operands.
    """

    title: str
    dtype: str
    operands: Mapping[str, Operand]
    numpy: str
    paddlet: str
    torch: str

    @property
    def name(self) -> str:
        shapes = (
            f"{list(each.shape)}{'.T' * each.is_transposed}"
            for name, each in self.operands.items()
            if name in "xyi"
        )
        return f"{self.title} {self.dtype} {' '.join(shapes)}"


def _row(
    title: str, dtype: str, numpy: str, paddlet: str = "", torch: str = "", **given: Operand | Shape
) -> Row:
    operands = {
        name: each if isinstance(each, Operand) else Operand(each) for name, each in given.items()
    }
    return Row(title, dtype, operands, numpy, paddlet or numpy, torch or numpy)


def _transposed(*shape: int) -> Operand:
    """`shape` is the view's."""
    return Operand(shape, is_transposed=True)


def _indices(limit: int, *shape: int) -> Operand:
    return Operand(shape, "indices", limit)


def _products() -> Iterator[Row]:
    for dtype, x, y in (
        ("float32", (512, 512), (512, 512)),
        ("float32", (64, 64), (64, 64)),
        ("float32", (333, 517), (517, 259)),
        ("float32", _transposed(384, 512), (512, 384)),
        ("float32", (384, 512), _transposed(512, 384)),
        ("float32", (48, 96, 64), (48, 64, 96)),
        ("float32", (2000, 7, 9), (2000, 9, 5)),
        ("float32", (8, 1024), (1024, 1024)),
        ("float32", (4096, 256), (256, 6)),
        ("float32", (12, 20000), (20000, 12)),
        ("float32", (1500, 1000), (1000,)),
        ("float32", (1500,), (1500, 1000)),
        ("float64", (384, 384), (384, 384)),
        ("float64", (211, 307), _transposed(307, 173)),
        ("float64", (1000, 700), (700,)),
        ("float16", (192, 192), (192, 192)),
        ("float16", (1024,), (1024, 1024)),
        ("bfloat16", (384, 384), (384, 384)),
        ("bfloat16", (4, 1024), _transposed(1024, 1024)),
        ("int32", (200, 200), (200, 200)),
        ("int64", (200, 200), (200, 200)),
    ):
        yield _row("matmul", dtype, "x @ y", x=x, y=y)


def _reductions() -> Iterator[Row]:
    spelled_in_torch = {"max": "x.amax({})", "var": "x.var({}, correction=0)"}
    for function, dtype, x, axis in (
        ("sum", "float32", (1_000_003,), None),
        ("sum", "float32", (65_536,), None),
        ("sum", "float64", (500_000,), None),
        ("sum", "float16", (1000, 1000), 1),
        ("sum", "int32", (1_000_003,), None),
        ("sum", "float32", (1000, 1000), 0),
        ("sum", "float64", (701, 703), 0),
        ("sum", "bfloat16", (1000, 1000), 0),
        ("sum", "float32", (100_000, 3), 0),
        ("sum", "float32", (40_000, 21), 1),
        ("sum", "float32", _transposed(1000, 1000), 1),
        ("mean", "float32", (2048, 384), 1),
        ("mean", "float32", (16, 64, 28, 28), (0, 2, 3)),
        ("max", "float32", (1_000_003,), None),
        ("max", "float64", (701, 703), 0),
        ("max", "float32", _transposed(1000, 1000), 0),
        ("argmax", "float32", (1000, 1000), 1),
        ("argmax", "float32", (1000, 1000), 0),
        ("var", "float32", (1000, 1000), 1),
        ("var", "float64", (701, 703), 0),
        ("cumsum", "float32", (1_000_003,), 0),
        ("cumsum", "float32", (1000, 1000), 0),
        ("cumsum", "float64", (701, 703), 1),
        ("cumsum", "int64", (500_000,), 0),
    ):
        usual = f"x.{function}({axis})"
        torch = spelled_in_torch.get(function, usual).format(axis)
        title = function if axis is None else f"{function}({str(axis).strip('()')})"
        yield _row(title, dtype, usual, torch=torch, x=x)
    yield _row("norm", "float32", "xp.linalg.norm(x)", x=(1_000_003,))
    yield _row("norm(1)", "float64", "xp.linalg.norm(x, None, 1)", x=(701, 703))


def _functions() -> Iterator[Row]:
    for dtype in ("float32", "float64"):
        yield _row("exp", dtype, "xp.exp(x)", x=(250_001,))
        yield _row("log", dtype, "xp.log(x)", x=Operand((250_001,), "positive"))


def _layers() -> Iterator[Row]:
    for function, dtype, x, axis in (
        ("softmax", "float32", (48, 96, 96), -1),
        ("softmax", "float32", (16, 32_003), -1),
        ("softmax", "float32", (30_000, 10), -1),
        ("softmax", "float32", (4, 21, 64, 64), 1),
        ("softmax", "float64", (300, 500), -1),
        ("softmax", "float16", (512, 1000), -1),
        ("log_softmax", "float32", (512, 1000), -1),
        ("log_softmax", "bfloat16", (1000, 333), 0),
    ):
        shifted = f"(z := x - x.max({axis}, keepdims=True))"
        numpy = {
            "softmax": f"(e := xp.exp{shifted}) / e.sum({axis}, keepdims=True)",
            "log_softmax": f"{shifted} - xp.log(xp.exp(z).sum({axis}, keepdims=True))",
        }[function]
        layer = f"nn.{function}(x, {axis})"
        yield _row(f"{function}({axis})", dtype, numpy, layer, layer, x=x)
    for rows, classes in ((512, 1000), (8192, 10)):
        numpy = (
            "(xp.log(xp.exp(z := x - x.max(1, keepdims=True)).sum(1)) - z[xp.arange(len(t)), t])"
            ".mean()"
        )
        layer, labels = "nn.cross_entropy(x, t)", _indices(classes, rows)
        yield _row("cross entropy", "float32", numpy, layer, layer, x=(rows, classes), t=labels)
    for dtype, x in (("float32", (384, 768)), ("float32", (4001, 50)), ("float16", (384, 768))):
        yield _row(
            "layer norm",
            dtype,
            "(x - x.mean(1, keepdims=True)) / xp.sqrt(x.var(1, keepdims=True) + 1e-5) * w + b",
            "nn.layer_norm(x, w, b)",
            "nn.layer_norm(x, w.shape, w, b)",
            x=x,
            w=x[1:],
            b=x[1:],
        )


def _indexing() -> Iterator[Row]:
    for dtype, x, axis, count in (
        ("float32", (20_000, 128), 0, 4096),
        ("float32", (1000, 1000), 1, 500),
        ("float64", (100_000,), 0, 200_000),
    ):
        take, select = f"xp.take(x, i, {axis})", f"x.index_select({axis}, i)"
        yield _row(f"take({axis})", dtype, take, torch=select, x=x, i=_indices(x[axis], count))
    along, square = "xp.take_along_axis(x, i, 1)", (1000, 1000)
    gather = "x.gather(1, i)"
    yield _row(
        "take_along_axis", "float32", along, "", gather, x=square, i=_indices(1000, 1000, 300)
    )
    yield _row("x[i]", "float32", "x[i]", x=_transposed(2000, 2000), i=_indices(2000, 50))
    i, j = _indices(1000, 100_000), _indices(999, 100_000)
    yield _row("x[i, j]", "float32", "x[i, j]", x=square, i=i, j=j)
    for x, count in (((2000, 64), 8000), ((10_000,), 200_000)):
        yield _row(
            "scatter-add",
            "float32",
            "(z := x.copy(), xp.add.at(z, i, v))[0]",
            "xp.run_op('index_add', {'X': x, 'Index': i, 'AddValue': v})",
            "x.index_add(0, i, v)",
            x=x,
            i=_indices(x[0], count),
            v=(count, *x[1:]),
        )
    mask = Operand((700, 700), "mask")
    yield _row("x[mask]", "float32", "x[m]", x=mask.shape, m=mask)
    yield _row("argwhere", "bool", "xp.argwhere(x)", x=mask)


def _orders() -> Iterator[Row]:
    for x, k in (((64, 32_003), 50), ((4096, 100), 5)):
        numpy = f"xp.sort(xp.take_along_axis(x, x.argpartition(-{k})[:, -{k}:], 1))[:, ::-1]"
        yield _row(f"top-{k}", "float32", numpy, f"xp.top_k(x, {k})[0]", f"x.topk({k})[0]", x=x)
    for dtype, x in (
        ("float32", (200_003,)),
        ("float32", (1000, 200)),
        ("float64", (100_000,)),
        ("int32", (200_003,)),
    ):
        yield _row("sort", dtype, "xp.sort(x)", torch="x.sort()[0]", x=x)
    for x in ((100_003,), (500, 200)):
        yield _row("argsort", "float32", "xp.argsort(x)", x=Operand(x, "distinct"))


def _copies() -> Iterator[Row]:
    for axis, x, y in ((0, (500, 1000), (300, 1000)), (1, (50_000, 3), (50_000, 5))):
        yield _row(f"concat({axis})", "float32", f"xp.concatenate([x, y], {axis})", x=x, y=y)
    for dtype in ("float32", "float16"):
        yield _row("copy", dtype, "x.copy()", torch="x.contiguous()", x=_transposed(1001, 999))
    to_last = "x.transpose(0, 2, 3, 1).copy()", "", "x.permute(0, 2, 3, 1).contiguous()"
    yield _row("channels last", "float32", *to_last, x=(8, 3, 160, 160))
    images = (4, 32, 56, 56)
    for mode in ("constant", "reflect"):
        pad = f"xp.pad(x, ((0, 0), (0, 0), (2, 2), (2, 2)), '{mode}')"
        yield _row(f"pad, {mode}", "float32", pad, torch=f"nn.pad(x, [2] * 4, '{mode}')", x=images)


def _systems() -> Iterator[Row]:
    for x, y in (((400, 400), (400,)), ((200, 200), (200, 200)), ((2000, 6, 6), (2000, 6, 1))):
        yield _row("solve", "float64", "xp.linalg.solve(x, y)", x=x, y=y)


_FAMILIES = _products, _reductions, _functions, _layers, _indexing, _orders, _copies, _systems
ROWS = [row for family in _FAMILIES for row in family()]
