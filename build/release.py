"""Builds this machine's release files into dist/. Run it through scripts/release."""

import argparse
import hashlib
import os
import platform
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import licences

import ui
from autosteer import __version__

BUILD = Path(__file__).resolve().parent
ROOT = BUILD.parent
MAC = sys.platform == "darwin"
NAME = f"autosteer-{'macos' if MAC else 'linux'}-{platform.machine()}"
MAX_LINUX_BYTES = 35_000_000
COMPLETIONS = {
    "bash": "bash-completion/completions/autosteer",
    "zsh": "zsh/vendor-completions/_autosteer",
    "fish": "fish/vendor_completions.d/autosteer.fish",
}


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def fill(template: str, **values: object) -> str:
    return re.sub(r"@([A-Z0-9_]+)@", lambda m: str(values[m[1]]), (BUILD / template).read_text())


def freeze(work: Path, dist: Path) -> Path:
    """Returns the notices file."""
    ui.build()
    places = ["--workpath", work / "analysis", "--distpath", work]
    run(sys.executable, "-m", "PyInstaller", "--log-level=ERROR", *places, BUILD / "autosteer.spec")
    sources = (work / "analysis/autosteer/sources.txt").read_text().splitlines()
    notices = dist / f"{NAME}-licenses.txt"
    notices.write_text(licences.collect(sources))
    return notices


def single_file(folder: Path, notices: Path, dist: Path) -> Path:
    def anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
        member.uid = member.gid = 0
        member.uname = member.gname = ""
        return member

    build_id = (folder / "_internal/build-id").read_text()
    (folder / "in-use").touch()
    shutil.copy(notices, folder / "licenses.txt")
    archive = folder.with_suffix(".tar.gz")
    with tarfile.open(archive, "w:gz", compresslevel=6) as tar:
        tar.add(folder, build_id, filter=anonymous)
    size = archive.stat().st_size

    def stub(file_size: int) -> bytes:
        system = f"Linux {platform.machine()}"
        sizes = {"ARCHIVE_SIZE": size, "FILE_SIZE": f"{file_size:<12}"}
        text = fill("linux/stub.sh", VERSION=__version__, ID=build_id, SYSTEM=system, **sizes)
        return text.encode()

    if size > MAX_LINUX_BYTES:
        sys.exit(f"The binary has {size:,} bytes, more than the limit of {MAX_LINUX_BYTES:,}.")
    binary = dist / NAME
    binary.unlink(missing_ok=True)
    binary.write_bytes(stub(len(stub(0)) + size) + archive.read_bytes())
    binary.chmod(0o755)
    return binary


def linux_packages(work: Path, binary: Path, notices: Path, dist: Path) -> None:
    """They hold the single file, so that an upgrade cannot change a running server's files."""
    tree, program = work / "tree", work / "autosteer/autosteer"
    contents = {
        "bin/autosteer": binary.read_bytes(),
        "share/applications/autosteer.desktop": (BUILD / "linux/autosteer.desktop").read_bytes(),
        "share/icons/hicolor/scalable/apps/autosteer.svg": (
            ui.UI / "src/kit/icon.svg"
        ).read_bytes(),
        "share/icons/hicolor/256x256/apps/autosteer.png": (ui.UI / "public/icon.png").read_bytes(),
        "share/doc/autosteer/copyright": notices.read_bytes(),
        **{
            f"share/{to}": run(program, "completion", sh).encode() for sh, to in COMPLETIONS.items()
        },
    }
    contents["share/zsh/site-functions/_autosteer"] = contents[f"share/{COMPLETIONS['zsh']}"]
    os.umask(0o022)
    for name, content in contents.items():
        (tree / "usr" / name).parent.mkdir(parents=True, exist_ok=True)
        (tree / "usr" / name).write_bytes(content)
    (tree / "usr/bin/autosteer").chmod(0o755)
    facts = {"VERSION": __version__, "GLIBC": newest_glibc(program.parent)}

    spec = work / "rpm.spec"
    files = "\n".join(f"/usr/{name}" for name in contents)
    spec.write_text(fill("linux/autosteer.rpm.spec", TREE=tree, FILES=files, **facts))
    macros = [f"_topdir {work}/rpm", f"_rpmdir {dist}", f"_rpmfilename {NAME}.rpm"]
    macros.append("_buildhost localhost")
    run("rpmbuild", "--quiet", "-bb", *(f"--define={macro}" for macro in macros), spec)

    arch = run("dpkg", "--print-architecture").strip()
    kilobytes = sum(map(len, contents.values())) // 1024
    (tree / "DEBIAN").mkdir()
    (tree / "DEBIAN/control").write_text(
        fill("linux/control", ARCH=arch, KILOBYTES=kilobytes, **facts)
    )
    run("dpkg-deb", "--root-owner-group", "-Zgzip", "--build", tree, dist / f"{NAME}.deb")


def newest_glibc(folder: Path) -> str:
    """The oldest C library that has every symbol that the bundle uses."""
    symbols = run("objdump", "-T", folder / "autosteer", *folder.rglob("?*.so*"))
    return f"2.{max(map(int, re.findall(r'GLIBC_2[.]([0-9]+)', symbols)))}"


def mac_archive(app: Path, dist: Path) -> None:
    """PyInstaller has signed the app: with MACOS_SIGNING_IDENTITY, or else ad hoc."""
    pack = ["ditto", "-c", "-k", "--keepParent", app, dist / f"{NAME}.zip"]
    run(*pack)
    if profile := os.environ.get("MACOS_NOTARY_PROFILE"):
        login = ["--keychain-profile", profile]
        if keychain := os.environ.get("MACOS_NOTARY_KEYCHAIN"):
            login += ["--keychain", keychain]
        run("xcrun", "notarytool", "submit", pack[-1], *login, "--wait")
        run("xcrun", "stapler", "staple", app)  # Fails unless Apple accepted it.
        run(*pack)


def sha256(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


def write_cask(repository: str, dist: Path) -> None:
    sums = {
        f"{arch.upper()}_SHA256": sha256(dist / f"autosteer-macos-{arch}.zip")
        for arch in ("arm64", "x86_64")
    }
    cask = fill("macos/cask.rb", VERSION=__version__, REPOSITORY=repository, **sums)
    (dist / "autosteer.rb").write_text(cask)


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/release", description=__doc__)
    parser.add_argument("--dist", type=Path, default=ROOT / "dist", help="where the files go")
    parser.add_argument("--binary-only", action="store_true", help="no packages and no wheel")
    parser.add_argument("--cask", metavar="OWNER/REPO", help="only write the Homebrew cask")
    options = parser.parse_args()
    dist = options.dist.resolve()
    dist.mkdir(parents=True, exist_ok=True)
    if options.cask:
        write_cask(options.cask, dist)
    else:
        with tempfile.TemporaryDirectory(prefix="autosteer-release-") as folder:
            work = Path(folder)
            notices = freeze(work, dist)
            if MAC:
                mac_archive(work / "AutoSteer.app", dist)
            else:
                binary = single_file(work / "autosteer", notices, dist)
                if not options.binary_only:
                    linux_packages(work, binary, notices, dist)
        if not options.binary_only:
            os.chdir(ROOT)
            run(sys.executable, "-m", "hatchling", "build", "--target=wheel", f"--directory={dist}")
    files = sorted(dist.glob("autosteer*"))
    (dist / "SHA256SUMS").write_text("".join(f"{sha256(f)}  {f.name}\n" for f in files))
    for file in files:
        print(f"{file.stat().st_size / 1e6:6.1f} MB  {file}")


if __name__ == "__main__":
    main()
