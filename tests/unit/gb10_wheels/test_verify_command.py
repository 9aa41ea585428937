import hashlib
import json
import os

import pytest

from gb10_wheels.cli import main
from gb10_wheels.verification import verify
from tests.support.wheel_parts import elf, fatbin, make_wheel, wheel_files

LIVE, DEAD = elf(fatbin("sm_121")), elf(fatbin("sm_90"))
NVIDIA_SMI = """#!/bin/sh
if [ $# = 0 ]; then echo '| CUDA Version: 13.1 |'; else echo '0, NVIDIA H100, 9.0, 590.44, 81559'; fi
"""


@pytest.fixture
def command(capsys, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))

    def run(*arguments):
        status = main(["verify", *map(str, arguments)])
        captured = capsys.readouterr()
        return status, captured.out + captured.err

    return run


def install(venv, name, members, tag="cp311-cp311-linux_aarch64"):
    for path, data in wheel_files(members, tag).items():
        file = venv / "lib/python3.11/site-packages" / path.replace("demo", name)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(data.replace(b"demo-1.0", f"{name}-1.0".encode()))
    return venv / "lib/python3.11/site-packages"


def stand_in_for_nvidia_smi(folder, monkeypatch, script):
    (folder / "nvidia-smi").write_text(script)
    (folder / "nvidia-smi").chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")


def test_json(command, tmp_path):
    path = make_wheel(tmp_path, {"k.so": LIVE})
    status, output = command(path, "--gpu", "GB10", "--json")
    fit = {"status": "native", "loadable": 1, "native": 1}
    library = {"path": "k.so", "fatbins": 1, "loadable": 1, "architectures": ["sm_121"], "gpus": {"sm_121": fit}}
    assert status == 0
    assert json.loads(output) == {
        "schema": 1,
        "accepted": True,
        "target": {"gpus": ["sm_121"], "machine": "aarch64", "python": "3.12", "cuda": "13.0", "glibc": "2.39"},
        "wheels": [
            {
                "wheel": path.name,
                "verdict": "native",
                "accepted": True,
                "gpus": {"sm_121": "native"},
                "sha256": hashlib.sha256(path.read_bytes()).hexdigest(),
                "cuda_majors": [],
                "findings": [],
                "libraries": [library],
                "loose": None,
                "driver": None,
            }
        ],
    }
    assert len(list(tmp_path.glob("cache/gb10-wheels/scans/*.json"))) == 1


def test_a_table_for_several_gpus_with_cause_and_fix(command, tmp_path):
    make_wheel(tmp_path, {"[red]\x1bk.so": LIVE})
    status, output = command(tmp_path, "--gpu", "12.1,thor", "--gpu", "sm_121")
    rows = [line.split() for line in output.splitlines()]
    assert status == 1
    assert ["[red]?k.so", "native", "1/1", "dead", "0/1"] in rows
    assert "will not run on sm_110" in output
    assert "fix: Use a wheel built for sm_110" in output


def test_options_excuse_what_they_name(command, tmp_path):
    path = make_wheel(tmp_path, {"a.so": LIVE, "b.so": DEAD, "c.so": elf(machine="x86_64")})
    excuses = [path, "--gpu=121", "--may-be-dead=b.so", "--may-be-foreign=c.so"]
    assert [command(*excuses[:3])[0], command(*excuses)[0], command(*excuses, "--native=b.so")[0]] == [1, 0, 1]
    assert command(make_wheel(tmp_path, {}), "--gpu=121", "--allow-cpu-only")[0] == 0


@pytest.mark.parametrize(
    ("option", "named"),
    [("--gpu=potato", "potato"), ("--python=3.1", "python"), ("--cuda=new", "cuda"), ("--machine=z80", "z80")],
)
def test_an_option_that_cannot_be_used(command, tmp_path, option, named):
    status, output = command(make_wheel(tmp_path, {}), "--gpu=121", option)
    assert status == 2
    assert named in output


def test_a_path_that_cannot_be_used(command, tmp_path):
    assert [command(path, "--gpu=121")[0] for path in (tmp_path, tmp_path / "absent.whl")] == [2, 2]


def test_versions_and_cpus_as_people_type_them(tmp_path):
    target = verify(make_wheel(tmp_path, {}), gpus=9.0, machine="ARM64", python="3.12.3", cuda="13").target
    assert (target.archs, target.machine, target.python, target.cuda) == ((90,), "aarch64", "3.12", "13.0")


def test_without_a_name_the_local_gpu_is_used(tmp_path, monkeypatch):
    stand_in_for_nvidia_smi(tmp_path, monkeypatch, NVIDIA_SMI)
    target = verify(make_wheel(tmp_path, {})).target
    assert (target.archs, target.cuda, target.machine) == ((90,), "13.1", os.uname().machine)
    assert "libc.so.6" in target.libraries
    assert target.glibcxx.startswith("3.4.")


def test_without_any_gpu_the_command_asks_for_one(command, tmp_path, monkeypatch):
    stand_in_for_nvidia_smi(tmp_path, monkeypatch, "#!/bin/sh\necho No devices were found; exit 6")
    status, output = command(make_wheel(tmp_path, {}))
    assert status == 2
    assert "No devices were found" in output


def test_what_in_a_venv_will_not_run(command, tmp_path):
    install(tmp_path, "plain", {"libshared.so": elf()})
    install(tmp_path, "good", {"good.so": elf(fatbin("sm_121"), needed=["libshared.so"])})
    assert verify(tmp_path, gpus="GB10", machine="aarch64").wheels[0].findings == []
    install(tmp_path, "stale", {"stale.so": DEAD})
    status, output = command(tmp_path, "--gpu=GB10", "--machine=aarch64")
    assert status == 1
    assert "Python 3.11" in output
    assert "No GPU code in: plain-1.0." in output
    assert [line for line in output.splitlines() if "refused" in line] == ["stale-1.0 is refused."]


@pytest.mark.parametrize(
    ("tag", "members", "verdict"),
    [
        # As in nvidia-cusparselt-cu13 0.8.1, which Paddle pins.
        ("py3-none-manylinux2014_sbsa", {"k.so": LIVE}, "native"),
        ("py3-none-linux_aarch64", {"k.so": elf(fatbin("sm_121"), machine="x86_64")}, "incompatible"),
        ("py3-none-win_amd64", {"k.dll": b"MZ"}, "incompatible"),
        ("cp310-cp310-linux_aarch64", {"k.so": LIVE}, "incompatible"),
    ],
)
def test_installed_libraries_outrank_the_platform_tag(tmp_path, tag, members, verdict):
    install(tmp_path, "kernels", members, tag)
    assert verify(tmp_path, gpus="GB10", machine="aarch64").wheels[0].verdict == verdict


@pytest.mark.parametrize(("changed", "verdict"), [("k.py", "native"), ("k.so", "corrupt")])
def test_files_changed_since_they_were_installed(tmp_path, changed, verdict):
    (install(tmp_path, "good", {"k.so": LIVE, "k.py": b""}) / changed).write_bytes(elf(b"patched"))
    (report,) = verify(tmp_path, gpus="GB10", machine="aarch64").wheels
    assert report.verdict == verdict
    assert changed in report.findings[0].message


def test_a_package_without_a_record_is_not_passed_in_silence(tmp_path):
    (install(tmp_path, "system", {"k.so": DEAD}) / "system-1.0.dist-info/RECORD").unlink()
    (report,) = verify(tmp_path, gpus="GB10", machine="aarch64").wheels
    assert [(finding.code, finding.severity) for finding in report.findings] == [("no_record", "warning")]
