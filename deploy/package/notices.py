"""Writes a package's copyright file, and beside it the licence of all that the package carries.

usage: notices.py CHECKOUT FOLDER
"""
import json
import subprocess
import sys
from pathlib import Path

# By the Debian package whose copyright file has the licence.
COMPILED_IN = {
    "libcli11-dev": "CLI11, BSD-3-Clause",
    "libflatbuffers-dev": "FlatBuffers, Apache-2.0",
    "libfmt-dev": "libfmt, MIT",
    "libglm-dev": "GLM, MIT",
    "khronos-api": "Khronos's OpenGL registry, Apache-2.0",
    "libssl-dev": "OpenSSL, Apache-2.0",
    "libspdlog-dev": "libspdlog, MIT",
    "libspirv-cross-c-shared-dev": "SPIRV-Cross, Apache-2.0",
    "libtomlplusplus-dev": "libtomlplusplus, MIT",
    "libvulkan-dev": "Khronos's Vulkan headers and registry, Apache-2.0",
    "libxxhash-dev": "libxxhash, BSD-2-Clause",
    "libzstd-dev": "libzstd, BSD-3-Clause",
}
IN_THE_TARBALL = {
    "libbz2-1.0": "libbz2, bzip2-1.0.6",
    "libqrencode-dev": "libqrencode, LGPL-2.1-or-later",
    "libspng-dev": "libspng, BSD-2-Clause",
    "libzip-dev": "libzip, BSD-3-Clause",
}
# The web agent's are all development packages to npm, since its bundles hold them.
IN_THE_WEB_AGENT = ["hash-wasm", "three", "wgsl_reflect"]


def debian_notices(packages: dict[str, str], licences: Path) -> list[str]:
    lines = []
    for package, what in packages.items():
        text = Path("/usr/share/doc", package, "copyright").read_bytes()
        (licences / f"{package}.txt").write_bytes(text)
        source = subprocess.check_output(
            ["dpkg-query", "-W", "-f", "${source:Package} ${source:Version}\n", package], text=True)
        lines.append(f"  {what} (Debian's source package {source.splitlines()[0]})")
    return lines


def npm_notice(folder: Path, licences: Path) -> str:
    about = json.loads((folder / "package.json").read_text(encoding="utf-8"))
    texts = [file.read_bytes() for file in sorted(folder.iterdir())
             if file.is_file() and file.name.upper().startswith(("LICEN", "NOTICE"))]
    if texts:
        name = about["name"].lstrip("@").replace("/", "-")
        (licences / f"npm-{name}.txt").write_bytes(b"\n".join(texts))
    return f"  {about['name']} {about['version']}, {about['license']}"


def main(checkout: Path, folder: Path) -> None:
    licences = folder / "licences"
    licences.mkdir(parents=True, exist_ok=True)
    lock = json.loads((checkout / "dashboard/package-lock.json").read_text(encoding="utf-8"))
    bundled = [checkout / "dashboard" / path for path, entry in lock["packages"].items()
               if path and not {"dev", "devOptional", "optional"} & entry.keys()]
    bundled += [checkout / "agent/web/node_modules" / name for name in IN_THE_WEB_AGENT]
    lines = [
        "Framescope\n",
        (checkout / "LICENSE").read_text(encoding="utf-8"),
        "The programs and libraries hold parts of these. The folder licences has their notices,",
        "and Debian has the Apache licence in /usr/share/common-licenses/Apache-2.0.\n",
        *debian_notices(COMPILED_IN, licences),
        "  Boost (libboost), BSL-1.0, which asks for no notice with compiled code",
        "  GCC's C++ runtime, under its Runtime Library Exception, which asks for none either",
        "\nThe dashboard and the web agent hold these npm packages.\n",
        *[npm_notice(package, licences) for package in bundled],
        "\nThe tarball has Debian's builds of some of the above, and of these, in",
        "lib/framescope/bundled. They are unchanged, and can be replaced.\n",
        *debian_notices(IN_THE_TARBALL, licences),
    ]
    (folder / "copyright").write_text("\n".join(lines) + "\n", encoding="utf-8")
    for file in [folder / "copyright", *licences.iterdir()]:
        file.chmod(0o644)
    licences.chmod(0o755)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
