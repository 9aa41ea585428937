"""Stand-ins for fatbins, ELF files and wheels, laid out byte by byte so that a test can break any part."""

import base64
import hashlib
import struct
import zipfile

KINDS = {"compute": 1, "sm": 2, "lto": 8}
MACHINES = {"aarch64": 183, "x86_64": 62, "amdgpu": 224}
TAG = "cp312-cp312-manylinux_2_28_aarch64"
DIST_INFO = "demo-1.0.dist-info"


def fatbin(*targets, isa=(9, 0), payload=b"compressed code!"):
    entries = b""
    for target in targets:
        kind, arch = target.split("_")
        flags = {"a": 0x100000, "f": 0x200000}.get(arch[-1], 0)
        fields = (KINDS[kind], 0x101, 64, len(payload), isa[1], isa[0], int(arch.rstrip("af")), flags)
        entries += struct.pack("<HHIQ8xHHI8xQ16x", *fields) + payload
    return struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(entries)) + entries


def elf(*content, machine="aarch64", needed=(), run_path="", versions=None, gap=b""):
    """A library laid out as: headers, `gap`, strings, version needs, `content`, dynamic section."""
    versions = versions or {}
    names = [*needed, run_path, *versions, *(name for listed in versions.values() for name in listed)]
    strings = b"\0" + b"".join(name.encode() + b"\0" for name in names)

    def index(name):
        return strings.index(b"\0" + name.encode() + b"\0") + 1

    table = b""
    for number, (library, listed) in enumerate(versions.items(), 1):
        following = 16 * (len(listed) + 1) if number < len(versions) else 0
        table += struct.pack("<HHIII", 1, len(listed), index(library), 16, following)
        table += b"".join(struct.pack("<IHHII", 0, 0, 0, index(name), 16) for name in listed)

    base, strings_at = 0x10000, 64 + 2 * 56 + len(gap)
    entries = [(1, index(name)) for name in needed] + [(5, base + strings_at)]
    entries += [(29, index(run_path))] if run_path else []
    entries += [(0x6FFFFFFE, base + strings_at + len(strings))] if versions else []
    dynamic = b"".join(struct.pack("<qQ", *entry) for entry in [*entries, (0, 0)])
    body = gap + strings + table + b"".join(content)
    dynamic_at = 64 + 2 * 56 + len(body)
    header = struct.pack("<4sBBB9xHHI8xQ12xHHH6x", b"\x7fELF", 2, 1, 1, 3, MACHINES[machine], 1, 64, 64, 56, 2)
    load = struct.pack("<I4xQQ8xQ16x", 1, 0, base, dynamic_at + len(dynamic))
    return header + load + struct.pack("<I4xQQ8xQ16x", 2, dynamic_at, base + dynamic_at, len(dynamic)) + body + dynamic


def record_line(name, data):
    digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
    return f"{name},sha256={digest},{len(data)}\n"


def wheel_files(members, tag=TAG, metadata=""):
    files = {
        **members,
        f"{DIST_INFO}/METADATA": f"Metadata-Version: 2.1\nName: demo\nVersion: 1.0\n{metadata}".encode(),
        f"{DIST_INFO}/WHEEL": f"Wheel-Version: 1.0\nTag: {tag}\n".encode(),
    }
    record = "".join(record_line(name, data) for name, data in files.items()) + f"{DIST_INFO}/RECORD,,\n"
    return {**files, f"{DIST_INFO}/RECORD": record.encode()}


def pack(folder, files, tag=TAG, compression=zipfile.ZIP_DEFLATED):
    path = folder / f"demo-1.0-{tag}.whl"
    with zipfile.ZipFile(path, "w", compression, compresslevel=1) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return path


def make_wheel(folder, members, tag=TAG, metadata=""):
    return pack(folder, wheel_files(members, tag, metadata), tag)


def codes(report, severity=None):
    return [finding.code for finding in report.findings if severity in (None, finding.severity)]
