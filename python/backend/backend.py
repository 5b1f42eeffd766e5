"""Builds the wheel with maturin, once `scripts/setup.sh` has installed RocksDB and a compiler."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import maturin

LICENCES = Path("python/nimgrid/licences")
# The packages of conda-forge whose code is in the wheel.
LINKED = ("rocksdb", "snappy", "lz4-c", "zstd", "libstdcxx")


def build_wheel(
    wheel_directory: str,
    config_settings: dict[str, str] | None = None,
    metadata_directory: str | None = None,
) -> str:
    """`--config-settings profile=dev` chooses another of Cargo's profiles."""
    subprocess.run(["scripts/setup.sh"], check=True)
    os.environ["PATH"] += f"{os.pathsep}{Path.home() / '.cargo/bin'}"
    prefix = conda_prefix()
    # Only the compiler from conda-forge links against so old a C library.
    options = ["--compatibility", "manylinux_2_28" if prefix else "linux"]
    options += ["--profile", (config_settings or {}).get("profile", "release")]
    try:
        if prefix:
            copy_licences(prefix)
        return maturin.build_wheel(wheel_directory, {"maturin.build-args": " ".join(options)})
    finally:
        shutil.rmtree(LICENCES, ignore_errors=True)


def conda_prefix() -> Path | None:
    config = Path(".cargo/config.toml")
    found = config.exists() and re.search("^linker = '''(.*)'''", config.read_text(), re.MULTILINE)
    return Path(found[1]).parent.parent if found else None


def copy_licences(prefix: Path) -> None:
    for record in prefix.glob("conda-meta/*.json"):
        package = json.loads(record.read_text())
        licences = Path(package.get("extracted_package_dir", ""), "info/licenses")
        if package["name"] in LINKED and licences.is_dir():
            shutil.copytree(licences, LICENCES / package["name"], dirs_exist_ok=True)
