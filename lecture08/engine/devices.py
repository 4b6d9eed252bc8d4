"""Choosing the device that trains: the CPU, or a CUDA GPU."""

from collections.abc import Iterator
from contextlib import contextmanager

from lecture08.engine import events
from lecture08.errors import LessonError


def cuda_fault() -> str:
    """Try a small sum on the GPU. Returns the first line of the error, or "" if it works.

    PyTorch may find a GPU that it cannot use, as when it was built without kernels for that model.
    """
    import torch

    try:
        (torch.ones(2, device="cuda") + 1).sum().item()
    except (RuntimeError, AssertionError) as error:
        first_line = str(error).strip().partition("\n")[0]
        return first_line or type(error).__name__
    return ""


def pick_device(choice: str) -> str:
    """Turn --device (auto, cpu or cuda) into "cpu" or "cuda"."""
    import torch

    if choice == "cpu":
        return "cpu"
    if not torch.cuda.is_available():
        if choice == "cuda":
            raise LessonError("--device is cuda, but PyTorch finds no CUDA device; use cpu or auto")
        return "cpu"

    gpu_error = cuda_fault()
    if not gpu_error:
        return "cuda"
    if choice == "cuda":
        raise LessonError(
            f"--device is cuda, but PyTorch cannot use this GPU ({gpu_error}); use cpu or auto"
        )
    events.listener.notice("gpu_unusable", cause=gpu_error)
    return "cpu"


def hardware_of(device: str) -> str:
    """The GPU's name, or "CPU"."""
    import torch

    return torch.cuda.get_device_name() if device == "cuda" else "CPU"


@contextmanager
def within_gpu_memory() -> Iterator[None]:
    """Turn running out of GPU memory into the one-line error."""
    try:
        yield
    except RuntimeError as error:
        import torch

        if isinstance(error, torch.OutOfMemoryError):
            raise LessonError("the GPU has run out of memory; add --device cpu") from None
        raise
