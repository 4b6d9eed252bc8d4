"""The device that trains."""

from lecture08.engine import events
from lecture08.errors import LessonError


def cuda_fault() -> str:
    """Why torch cannot compute on the GPU that it finds, as when it has no kernels for that one."""
    import torch

    try:
        (torch.ones(2, device="cuda") + 1).sum().item()
    except (RuntimeError, AssertionError) as error:
        return str(error).strip().partition("\n")[0] or type(error).__name__
    return ""


def pick_device(choice: str) -> str:
    import torch

    found = choice != "cpu" and torch.cuda.is_available()
    fault = cuda_fault() if found else ""
    if choice == "cuda" and (fault or not found):
        cause = f"cannot use this GPU ({fault})" if found else "finds no CUDA device"
        raise LessonError(f"--device is cuda, but PyTorch {cause}; use cpu or auto")
    if fault:
        events.listener.notice("gpu_unusable", cause=fault)
    return "cuda" if found and not fault else "cpu"


def hardware_of(device: str) -> str:
    import torch

    return torch.cuda.get_device_name() if device == "cuda" else "CPU"
