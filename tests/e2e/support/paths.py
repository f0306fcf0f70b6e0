"""Where the repository and its binaries are."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
BIN_DIR = Path(os.environ.get("ENGRAM_BIN_DIR", ROOT / "build/bin")).resolve()
ENGRAM = BIN_DIR / "engram"
ENGRAMD = BIN_DIR / "engramd"


def clean_env(extra=None):
    """The environment, without any options that the developer has set for Engram."""
    return {k: v for k, v in os.environ.items() if not k.startswith("ENGRAM_")} | (extra or {})
