"""Where settings and data live. HANDRAISE_HOME moves all of it."""

import functools
import os
import sys
from pathlib import Path

_MACHINE_ID = Path("/etc/machine-id")  # containers may have none
_LOCAL_DISKS = ("ext2", "ext3", "ext4", "xfs", "btrfs", "zfs", "f2fs", "bcachefs", "ecryptfs", "overlay", "tmpfs")


def _home() -> Path | None:
    home = os.environ.get("HANDRAISE_HOME")
    return Path(home).expanduser().absolute() if home else None


def settings_file() -> Path:
    if home := _home():
        return home / "settings.toml"
    import platformdirs

    return platformdirs.user_config_path("handraise", appauthor=False) / "settings.toml"


def data_root() -> Path:
    """The folder that holds one data folder for each host."""
    if home := _home():
        return home / "data"
    import platformdirs

    return platformdirs.user_data_path("handraise", appauthor=False) / "data"


def data_dir(*below: str) -> Path:
    """This host's owner-only data folder, or a folder below it, created on first use.

    SQLite's WAL does not work across machines, so hosts that share a home folder each get their own.
    """
    folder = _host_folder(data_root())
    if not (wanted := folder.joinpath(*below)).is_dir():
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        wanted.mkdir(mode=0o700, parents=True, exist_ok=True)
    return wanted


def database_file() -> Path:
    return data_dir() / "inbox.db"


def log_file() -> Path:
    return data_dir() / "handraise.log"


@functools.cache
def _host_id() -> str | None:
    """A name for this machine that, unlike a laptop's host name, does not change with the network."""
    if sys.platform == "win32":
        import winreg

        access = winreg.KEY_READ | winreg.KEY_WOW64_64KEY
        with winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, r"SOFTWARE\Microsoft\Cryptography", access=access) as key:
            return str(winreg.QueryValueEx(key, "MachineGuid")[0]).replace("-", "")[:12]
    elif sys.platform == "darwin":
        import ctypes

        uuid, no_time_limit = ctypes.create_string_buffer(16), (ctypes.c_long * 2)()
        ctypes.CDLL(None).gethostuuid(uuid, no_time_limit)
        return uuid.raw.hex()[:12]
    else:
        return (_MACHINE_ID.read_text().strip()[:12] if _MACHINE_ID.exists() else "") or None


@functools.cache
def _host_folder(root: Path) -> Path:
    """This machine's folder. Without a machine id it has the host's name, and is kept when that name changes."""
    if host := _host_id():
        return root / host
    import platform

    named, used = root / platform.node(), list(root.glob("*/inbox.db"))
    if named.is_dir() or not used or not _is_local_disk(root):
        return named
    return max(used, key=lambda database: database.stat().st_mtime).parent


def _is_local_disk(folder: Path) -> bool:
    """Whether no other machine can have the folder open."""
    table = Path("/proc/self/mounts")
    mounts = (line.split()[1:3] for line in (table.read_text().splitlines() if table.exists() else ()))
    kinds = {point: kind for point, kind in mounts if folder.resolve().is_relative_to(point.replace("\\040", " "))}
    return bool(kinds) and kinds[max(kinds, key=len)] in _LOCAL_DISKS
