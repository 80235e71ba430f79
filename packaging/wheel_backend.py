"""Builds the Python package with make, as a wheel that holds the library and its plugins too."""

import base64
import hashlib
import os
import re
import subprocess
import sysconfig
import tempfile
import zipfile
from pathlib import Path


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    with tempfile.NamedTemporaryFile("r") as listing:
        headers = f"PYTHON_CFLAGS=-isystem '{sysconfig.get_path('include')}'"
        command = ["make", f"-j{os.cpu_count()}", headers, f"LIST={listing.name}", "wheel-files"]
        subprocess.run(command, check=True)
        pairs = [line.rsplit(":", 1) for line in listing.read().splitlines()]
    files = {target: Path(source).read_bytes() for source, target in pairs}

    version = re.findall(r"^VERSION := (.*)", Path("Makefile").read_text(), re.MULTILINE)[0]
    tag = "cp310-abi3-" + re.sub(r"\W", "_", sysconfig.get_platform())
    info = f"trotter-{version}.dist-info"
    files[f"{info}/LICENSE"] = Path("LICENSE").read_bytes()
    files[f"{info}/WHEEL"] = f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {tag}\n".encode()
    files[f"{info}/METADATA"] = (
        f"Metadata-Version: 2.1\nName: trotter\nVersion: {version}\nSummary: Pig Latin from Python\n"
        "Requires-Python: >=3.10\n"
    ).encode()

    name = f"trotter-{version}-{tag}.whl"
    record = ""
    with zipfile.ZipFile(Path(wheel_directory, name), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as wheel:
        for path, content in files.items():
            wheel.writestr(path, content)
            digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
            record += f"{path},sha256={digest},{len(content)}\n"
        wheel.writestr(f"{info}/RECORD", f"{record}{info}/RECORD,,\n")
    return name
