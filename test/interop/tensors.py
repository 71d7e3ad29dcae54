"""Passes real tensors through Weft and back. Usage: tensors.py <tensor_calls library> torch|cupy|numpy cuda|cpu"""

import ctypes
import gc
import importlib
import os
import sys
import weakref
from typing import Any

SKIPPED = 77
# A capsule keeps a pointer to its name, so these must live as long as the program.
NAMES = {False: (b"dltensor", b"used_dltensor"), True: (b"dltensor_versioned", b"used_dltensor_versioned")}


def python_function(name: str, result: type, *arguments: type) -> Any:  # noqa: ANN401
    return ctypes.PYFUNCTYPE(result, *arguments)((name, ctypes.pythonapi))


new_capsule = python_function("PyCapsule_New", ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p)
capsule_pointer = python_function("PyCapsule_GetPointer", ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
rename_capsule = python_function("PyCapsule_SetName", ctypes.c_int, ctypes.py_object, ctypes.c_char_p)


class Exported:
    """A tensor of Weft's, as from_dlpack takes it."""

    def __init__(self, capsule: object, device: object) -> None:
        self.capsule = capsule
        self.device = device

    def __dlpack__(self, **_: object) -> object:
        return self.capsule

    def __dlpack_device__(self) -> object:
        return self.device


class Trial:
    def __init__(self, library: ctypes.PyDLL, package: str, backend: str) -> None:
        self.library = library
        self.xp = importlib.import_module(package)
        self.is_torch = package == "torch"
        self.where = {"device": backend} if self.is_torch else {}
        library.last_error.restype = ctypes.c_char_p

    def matrix(self, dtype: str) -> Any:  # noqa: ANN401
        values = [[(7 * row + col) % 11 for col in range(7)] for row in range(5)]
        return self.xp.asarray(values, dtype=getattr(self.xp, dtype, dtype), **self.where)

    def call(self, name: str, tensor: Any, dtype: str = "float32") -> Any:  # noqa: ANN401
        versioned = name.endswith("versioned")
        fresh, used = NAMES[versioned]
        capsule = tensor.__dlpack__(max_version=(1, 0)) if versioned else tensor.__dlpack__()
        pointer = capsule_pointer(capsule, fresh)
        rename_capsule(capsule, used)
        function = getattr(self.library, name)
        function.restype = ctypes.c_void_p
        result = function(ctypes.c_void_p(pointer), dtype.encode())
        if result is None:
            raise ValueError(self.library.last_error().decode())
        return self.xp.from_dlpack(Exported(new_capsule(result, fresh, None), tensor.__dlpack_device__()))

    def every_type_and_stride_survives(self) -> None:
        for dtype in ["bool", "uint8", "int64", "float16", "float32", "complex64"] + ["bfloat16"] * self.is_torch:
            m = self.matrix(dtype)
            parts = [m, m.T, m[1:4, 2:], m[::2, 1::3], m[:, 3:4], m[:0]]
            parts.append(m[2].expand(4, 7) if self.is_torch else m[::-1, ::-2])
            for part in parts:
                for name, expected in (("copied", part), ("transposed", part.T)):
                    got = self.call(name, part, dtype)
                    assert got.dtype == m.dtype and got.shape == expected.shape, (dtype, name, got)
                    assert got.tolist() == expected.tolist(), (dtype, name, got, expected)

    def memory_is_shared(self) -> None:
        m = self.matrix("float32")
        seen = self.call("transposed", m[1:, ::2])
        m[3, 4] = -1
        assert seen[2, 2] == -1

    def a_tensor_lives_as_long_as_weft_holds_it(self) -> None:
        m = self.matrix("float32")
        expected = m.T.tolist()
        alive = weakref.ref(m.untyped_storage() if self.is_torch else m)
        seen = self.call("transposed", m)
        del m
        gc.collect()
        assert alive() is not None and seen.tolist() == expected
        del seen
        gc.collect()
        assert alive() is None

    def what_does_not_suit_is_refused(self) -> None:
        for tensor, words in ((self.matrix("int64"), "int64, and not float32"), (self.matrix("float32")[0], "rank 1")):
            try:
                self.call("copied", tensor)
            except ValueError as error:
                assert words in str(error), error
            else:
                raise AssertionError(f"no error said {words}")

    def versioned_tensors_survive(self) -> None:
        part = self.matrix("float32")[::2, 1:]
        try:
            part.__dlpack__(max_version=(1, 0))
        except TypeError:
            return
        if hasattr(self.library, "copied_versioned"):
            assert self.call("copied_versioned", part).tolist() == part.tolist()
            print("DLPack 1 was tried too.")


def main() -> int:
    path, package, backend = sys.argv[1:]
    library = ctypes.PyDLL(path)
    library.has_device.restype = ctypes.c_bool
    if not library.has_device():
        print("There is no GPU.")
        return 1 if "WEFT_REQUIRE_GPU" in os.environ else SKIPPED
    try:
        trial = Trial(library, package, backend)
    except ImportError:
        print(f"There is no {package}.")
        return SKIPPED
    lacks_gpu = trial.is_torch and backend == "cuda" and not trial.xp.cuda.is_available()
    if lacks_gpu or not hasattr(trial.xp, "from_dlpack"):
        print(f"This {package} cannot share tensors on this device.")
        return SKIPPED
    trial.every_type_and_stride_survives()
    trial.memory_is_shared()
    trial.a_tensor_lives_as_long_as_weft_holds_it()
    trial.what_does_not_suit_is_refused()
    trial.versioned_tensors_survive()
    print(f"{package} {trial.xp.__version__}: passed")
    return 0


if __name__ == "__main__":
    sys.exit(main())
