"""Records failures on a real YARN cluster. lab/README.md says how to use it."""

import tomllib
from pathlib import Path
from typing import Any

LAB = Path(__file__).resolve().parent.parent


def read_toml(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text(encoding="utf-8"))
