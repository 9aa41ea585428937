"""The lab's command, `tools/lab`: boxes that outlive the process that started them."""

import argparse
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import yaml

from . import container, fleet, host, images, vm
from .box import FLAVOURS, Spec


def prepare(flavour: str) -> None:
    if flavour == "vm":
        vm.base()
    else:
        images.image(flavour)
        container.volumes(flavour)


def read_lab(path: Path, folder: Path) -> fleet.Lab:
    """The lab of a YAML file: `boxes` has the fields of `Spec` by name, and `mounts` has paths relative to the file."""
    try:
        described = yaml.safe_load(path.read_text())
        specs = [Spec(name, **(fields or {})) for name, fields in described["boxes"].items()]
        mounts = {target: path.parent / source for target, source in described.get("mounts", {}).items()}
        return fleet.Lab(*specs, mounts=mounts, folder=folder)
    except (OSError, yaml.YAMLError, AttributeError, KeyError, TypeError, ValueError) as error:
        raise host.LabError(f"{path} does not describe a lab: {error}") from error


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/lab", description="Start and stop boxes to test on.")
    commands = parser.add_subparsers(dest="command", required=True)
    command = commands.add_parser("prepare", help="build and download what boxes of these flavours need")
    command.add_argument("flavours", nargs="+", choices=FLAVOURS)
    command = commands.add_parser("up", help="start boxes, and write inventory.yml and ssh_config to a folder")
    command.add_argument("folder", type=Path)
    command.add_argument("boxes", type=Path, help="a YAML file that describes them")
    command = commands.add_parser("down", help="destroy the boxes of a folder, and the folder")
    command.add_argument("folder", type=Path)
    arguments = parser.parse_args()

    try:
        if arguments.command == "prepare":
            with ThreadPoolExecutor() as pool:
                list(pool.map(prepare, arguments.flavours))
        elif arguments.command == "up":
            read_lab(arguments.boxes, arguments.folder).up()
        else:
            fleet.down(arguments.folder)
    except host.LabError as error:
        sys.exit(f"lab: {error}")


if __name__ == "__main__":
    main()
