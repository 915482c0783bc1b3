# The PyInstaller recipe, run by scripts/release. On Linux, GTK and WebKitGTK come from the host:
# a bundled GTK would not match the host's WebKit.
import os
import subprocess
import sys
import uuid
from pathlib import Path

from PyInstaller.utils.hooks import collect_dynamic_libs

ROOT = Path(SPECPATH).parent
sys.path.insert(0, str(ROOT))
from autosteer import __version__

MAC = sys.platform == "darwin"
# What Python's own modules need. Debian 13 does not install libgirepository-1.0 with WebKit.
BUNDLED_LIBRARIES = (
    "libpython", "libssl", "libcrypto", "libffi", "libbz2", "libsqlite3", "libgirepository-1.0",
)
# The host's WebKit loads into our process, and must get the host's newer copies of these. Ours
# take other names, of the same length so that nothing moves in the files.
PRIVATE_NAMES = {
    f"lib{name}.so.": f"our{name}.so." for name in ("ssl", "crypto", "sqlite3", "bz2")
}
HOST_DATA = ("share/", "gi_typelibs/", "gio_modules/", "lib/gdk-pixbuf/", "webview/lib/")
# These would point GI_TYPELIB_PATH, GTK_PATH, XDG_DATA_DIRS and more into the bundle.
GTK_HOOKS = {"pyi_rth_gi", "pyi_rth_gio", "pyi_rth_glib", "pyi_rth_gtk", "pyi_rth_gdkpixbuf"}
# These import their module at every start, only to adapt features that we do not use.
SLOW_HOOKS = {"pyi_rth_inspect", "pyi_rth_multiprocessing"}
UNUSED = [
    "_pytest", "cheroot", "curses", "hypothesis", "mypy", "pkg_resources", "pydantic.mypy",
    "pydantic.v1", "pygments", "pytest", "readline", "rich", "setuptools", "tkinter",
    *(f"webview.platforms.{name}" for name in (
        "android", "cef", "edgechromium", "mshtml", "qt", "winforms", "gtk" if MAC else "cocoa",
    )),
]

package = [file.relative_to(ROOT) for file in (ROOT / "autosteer").rglob("*") if file.is_file()]
package = [file for file in package if "__pycache__" not in file.parts]
modules = [".".join(f.with_suffix("").parts) for f in package if f.suffix == ".py"]
build_id = Path(workpath, "build-id")
build_id.write_text(f"{__version__}-{uuid.uuid4().hex[:12]}")

analysis = Analysis(
    ["entry.py"],
    pathex=[str(ROOT)],
    binaries=collect_dynamic_libs("pyghostty"),
    datas=[(str(ROOT / f), str(f.parent)) for f in package if f.suffix != ".py"] + [(str(build_id), ".")],
    hiddenimports=["_cffi_backend", *(name.removesuffix(".__init__") for name in modules)],
    hooksconfig={"gi": {
        "icons": [], "themes": [], "languages": [], "module-versions": {"Gtk": "3.0", "Gdk": "3.0"},
    }},
    excludes=UNUSED,
)
analysis.scripts = [s for s in analysis.scripts if s[0] not in GTK_HOOKS | SLOW_HOOKS]


def comes_from_host(name, source):
    system = source.startswith(("/lib", "/usr/lib")) and "python" not in source
    return system and not Path(name).name.startswith(BUNDLED_LIBRARIES)


def prepared(name, source, kind):
    """Only the interpreter's own files are touched: stripping can corrupt those from wheels."""
    is_own = "lib-dynload" in source or name.startswith(("libpython", *PRIVATE_NAMES))
    if kind == "SYMLINK" or not is_own:
        return name, source, kind
    copy = Path(workpath, Path(name).name)
    subprocess.run(["strip", "-o", copy, source], check=True)
    content = copy.read_bytes()
    for public, private in PRIVATE_NAMES.items():
        content = content.replace(public.encode(), private.encode())
        name = name.replace(public, private)
    copy.write_bytes(content)
    return name, str(copy), kind


if not MAC:
    analysis.datas = [data for data in analysis.datas if not data[0].startswith(HOST_DATA)]
    analysis.binaries = [b for b in analysis.binaries if not comes_from_host(b[0], b[1])]
sources = [source for _, source, _ in analysis.pure + analysis.binaries if source]
Path(workpath, "sources.txt").write_text("\n".join(sources))  # for the list of licences
if not MAC:
    analysis.binaries = [prepared(*binary) for binary in analysis.binaries]

program = EXE(
    PYZ(analysis.pure),
    analysis.scripts,
    exclude_binaries=True,
    name="autosteer",
    upx=False,
    console=not MAC,  # An app's program still has stdin and stdout when a shell runs it.
    codesign_identity=os.environ.get("MACOS_SIGNING_IDENTITY") or None,
    entitlements_file=str(ROOT / "build/macos/entitlements.plist") if MAC else None,
)
folder = COLLECT(program, analysis.binaries, analysis.datas, name="autosteer", upx=False)
if MAC:
    BUNDLE(
        folder,
        name="AutoSteer.app",
        icon=str(ROOT / "build/icons/autosteer.icns"),
        bundle_identifier="app.autosteer.AutoSteer",
        version=__version__,
        info_plist={
            "LSApplicationCategoryType": "public.app-category.developer-tools",
            "LSMinimumSystemVersion": "13.0",
            "NSAppTransportSecurity": {"NSAllowsLocalNetworking": True},
            "NSHighResolutionCapable": True,
        },
    )
