"""Values on the GPU, which here is the emulator's."""

import ctypes
import gc
import pickle
import sys

import numpy as np
import pytest
import reference as ref
from harness import execute

import hec

R = hec.Ring(64, hec.primes(64, [28, 28]))
A, B = (ref.seeded(label, 64, 50) for label in "ab")
AB = R(ref.mul(A, B))
CPU, CUDA, LEGACY_STREAM = 1, 2, 1


class Managed(ctypes.Structure):
    """DLManagedTensorVersioned, as the DLPack specification lays it out."""

    _fields_ = (
        ("version", ctypes.c_uint32 * 2),
        ("manager", ctypes.c_void_p),
        ("deleter", ctypes.CFUNCTYPE(None, ctypes.c_void_p)),
        ("flags", ctypes.c_uint64),
        ("data", ctypes.c_void_p),
        ("device", ctypes.c_int32 * 2),
        ("ndim", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("byte_offset", ctypes.c_uint64),
    )


NAME = b"dltensor_versioned"
new_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, *[ctypes.c_void_p] * 3)(
    ("PyCapsule_New", ctypes.pythonapi)
)
open_capsule = ctypes.PYFUNCTYPE(ctypes.POINTER(Managed), ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class Tensor:
    """Stands for a CuPy or PyTorch array. It takes a hec.Poly through DLPack, and lends it again.

    The emulator's memory is the host's, so `words` is a view of it.
    """

    def __init__(self, poly, view=lambda words: words, device=(CUDA, 0)):
        self.capsule = poly.__dlpack__(stream=7, max_version=(1, 0))
        taken = open_capsule(self.capsule, NAME).contents
        assert tuple(taken.device) == poly.__dlpack_device__() == (CUDA, 0)
        assert (taken.version[0], taken.code, taken.bits, taken.lanes) == (1, 1, 64, 1)
        start = ctypes.cast(taken.data, ctypes.POINTER(ctypes.c_uint64))
        self.words = view(np.ctypeslib.as_array(start, tuple(taken.shape[: taken.ndim])))
        self.device, self.streams, self.loans, self.kept = device, [], 0, []
        # What its own stream has queued.
        self.pending = lambda: None

    def __dlpack_device__(self):
        return self.device

    def __dlpack__(self, *, stream, max_version):
        self.streams.append(stream)
        self.pending()
        self.loans += 1
        pair = ctypes.c_int64 * 2
        managed = Managed(
            version=(1, 0),
            deleter=dict(Managed._fields_)["deleter"](self.give_back),
            data=self.words.ctypes.data - 256,
            byte_offset=256,
            device=self.device,
            ndim=2,
            bits=64,
            lanes=1,
            shape=pair(*self.words.shape),
            strides=pair(*(stride // 8 for stride in self.words.strides)),
        )
        self.kept.append(managed)
        return new_capsule(ctypes.addressof(managed), NAME, None)

    def give_back(self, managed):
        self.loans -= 1


def mul(a: R, b: R):
    return a * b


def keyed(items: hec.Array(R, 2), k: hec.key(R)) -> hec.ntt(R):
    return (items[0] - items[1]) * k


@pytest.fixture(scope="module", autouse=True)
def m():
    return hec.compile([mul, keyed], target="cuda", emulate=True).load()


def test_results_stay_where_the_operands_are(m):
    on_host = m.mul(A, R(B).numpy())
    assert (on_host.device, on_host) == ("cpu", AB)
    on_gpu = m.mul(R(A).to("cuda"), B)
    assert (on_gpu.device, on_gpu) == ("cuda", AB)
    assert on_gpu.to("cuda") is on_gpu
    assert on_gpu.copy().device == "cuda"
    assert on_gpu.tolist() == AB.tolist()
    assert np.array_equal(on_gpu.to("cpu"), AB)
    assert np.array_equal(np.from_dlpack(on_gpu, device="cpu"), AB)
    assert pickle.loads(pickle.dumps(on_gpu)) == AB
    assert "on cuda" in repr(on_gpu)
    with pytest.raises(TypeError, match=r"on the GPU; copy it with \.to"):
        on_gpu.numpy()


def test_values_pass_between_programs(m):
    narrow = hec.kernel(mul, target="cuda", emulate=True, word=32)
    result = narrow(m.mul(R(A).to("cuda"), B), R(1))
    assert (result.device, result.word, result) == ("cuda", 32, AB)
    assert m.mul.with_options(target="c")(result, R(1)) == AB


def test_out(m):
    x, on_host, strided = R(A).to("cuda"), R(), np.zeros((64, 2), np.uint64).T
    m.mul(x, B, out=on_host)
    m.mul(x, B, out=strided)
    assert m.mul(x, B, out=x) == on_host == R(strided) == AB


def test_bound_keys(m):
    bound = m.keyed.bind(k=Tensor(R(B).to("cuda")))
    items = [R(A).to("cuda"), R()]
    result = bound.check(items)
    assert (result.device, result.ntt, result.tolist()) == ("cuda", True, AB.tolist())
    assert pickle.loads(pickle.dumps(bound))(items) == m.keyed(items, B) == AB


def test_a_tensor_is_borrowed_on_our_stream_and_given_back(m):
    tensor, result = Tensor(R().to("cuda")), Tensor(R().to("cuda"))
    tensor.pending = lambda: np.copyto(tensor.words, R(A).numpy())
    assert m.mul(tensor, B, out=result) is result
    assert np.array_equal(result.words, AB)
    assert tensor.streams == result.streams == [LEGACY_STREAM]
    assert tensor.loans == result.loans == 0

    poly = R(tensor)
    assert (poly.device, tensor.loans) == ("cuda", 1)
    assert Tensor(poly).words.ctypes.data == tensor.words.ctypes.data
    del poly
    gc.collect()
    assert tensor.loans == 0


def test_strided_tensors(m):
    wide = hec.Ring(128, R.moduli)(range(128)).to("cuda")
    tensor = Tensor(wide, lambda words: words[:, ::-2])
    tensor.words[:] = R(A).numpy()
    m.mul(tensor, B, out=tensor)
    assert np.array_equal(tensor.words, AB)
    assert wide.tolist()[::2] == list(range(0, 128, 2))


def test_refusals(m):
    poly = R().to("cuda")
    tensor = Tensor(poly)
    trusted = R(tensor, check=False)
    tensor.words[1, 3] = 2**28
    for value in (tensor, poly):
        with pytest.raises(ValueError, match=r"a is not reduced .* coefficient 3"):
            m.mul(value, B)
    assert m.mul(trusted, B).device == "cuda"
    with pytest.raises(BufferError, match="is on GPU 1"):
        m.mul(Tensor(poly, device=(CUDA, 1)), B)
    with pytest.raises(BufferError, match="type 10"):
        m.mul(Tensor(poly, device=(10, 0)), B)
    with pytest.raises(BufferError, match="not on that device"):
        poly.__dlpack__(dl_device=(CPU, 0), copy=False)


def test_a_machine_with_no_gpu_says_so():
    script = "import hec; hec.Ring(16, 97)().to('cuda')"
    done = execute(sys.executable, "-c", script, env={"CUDA_VISIBLE_DEVICES": ""}, status=1)
    assert "hec.BuildError: the target 'cuda' needs an NVIDIA GPU" in done.stderr
    assert "use emulate=True to run" in done.stderr
