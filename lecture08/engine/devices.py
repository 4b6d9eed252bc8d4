"""The device that trains."""

from lecture08.errors import LessonError


def pick_device(choice: str) -> str:
    import torch

    if choice == "cuda" and not torch.cuda.is_available():
        raise LessonError("--device is cuda, but PyTorch finds no CUDA device; use cpu or auto")
    return "cuda" if choice != "cpu" and torch.cuda.is_available() else "cpu"


def hardware_of(device: str) -> str:
    import torch

    return torch.cuda.get_device_name() if device == "cuda" else "CPU"
