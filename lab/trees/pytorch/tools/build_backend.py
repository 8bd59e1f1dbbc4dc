"""What pip calls for an editable install: the build, then a wheel that points at this checkout."""

import runpy
import zipfile
from pathlib import Path

from tools.build_pytorch import PREBUILT, build

VERSION = runpy.run_path(PREBUILT / "version.py")["__version__"]
DIST_INFO = f"torch-{VERSION}.dist-info"
METADATA = f"Metadata-Version: 2.1\nName: torch\nVersion: {VERSION}\n"


def prepare_metadata_for_build_editable(metadata_directory, config_settings=None):
    folder = Path(metadata_directory, DIST_INFO)
    folder.mkdir()
    (folder / "METADATA").write_text(METADATA)
    return DIST_INFO


def build_editable(wheel_directory, config_settings=None, metadata_directory=None):
    build()
    files = {
        "__editable__.torch.pth": f"{Path.cwd()}\n",
        f"{DIST_INFO}/METADATA": METADATA,
        f"{DIST_INFO}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    record = f"{DIST_INFO}/RECORD"
    files[record] = "".join(f"{name},,\n" for name in [*files, record])
    name = f"torch-{VERSION}-py3-none-any.whl"
    with zipfile.ZipFile(Path(wheel_directory, name), "w") as wheel:
        for path, text in files.items():
            wheel.writestr(path, text)
    return name
