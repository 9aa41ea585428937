"""Usage: pack_wheel.py WHEEL [NAME_IN_WHEEL=FILE | "Header: value"]..."""

import base64
import hashlib
import sys
import zipfile
from pathlib import Path

wheel = Path(sys.argv[1])
name, version, tag = wheel.stem.split("-", 2)
info = f"{name}-{version}.dist-info"
headers = [argument for argument in sys.argv[2:] if ": " in argument]
members = dict(argument.split("=") for argument in sys.argv[2:] if argument not in headers)

files = {member: Path(source).read_bytes() for member, source in members.items()}
metadata = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}", "Summary: A stand-in", *headers, ""]
files[f"{info}/METADATA"] = "\n".join(metadata).encode()
files[f"{info}/WHEEL"] = f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {tag}\n".encode()
record = f"{info}/RECORD,,\n"
for member, data in files.items():
    digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
    record += f"{member},sha256={digest},{len(data)}\n"

wheel.parent.mkdir(parents=True, exist_ok=True)
with zipfile.ZipFile(wheel, "w", zipfile.ZIP_DEFLATED) as archive:
    for member, data in (files | {f"{info}/RECORD": record}).items():
        archive.writestr(member, data)
