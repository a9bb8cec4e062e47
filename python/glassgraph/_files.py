"""Finding and writing files."""

import os
import uuid
from pathlib import Path

MODEL = "model.safetensors"


def model_file(path: Path) -> Path:
    """That of a run's folder, or else the path itself."""
    return path / MODEL if path.is_dir() else path


def write_whole(path: str | os.PathLike[str], content: bytes) -> Path:
    """A write that fails leaves any earlier file as it was."""
    path = Path(path).expanduser()
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    except OSError as cause:
        raise type(cause)(cause.errno, cause.strerror, str(path)) from None
    finally:
        partial.unlink(missing_ok=True)
    return path
