"""Which GPUs torch can use. Apart from towers.py, whose libraries take seconds more to import."""

import torch


def present() -> list[str]:
    """Their device names, the best first."""
    numbered = [f"cuda:{number}" for number in range(torch.cuda.device_count())]
    nvidia = ["cuda", *numbered] if numbered else []
    return [*nvidia, "mps"] if torch.backends.mps.is_available() else nvidia
