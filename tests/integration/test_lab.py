"""What other tests take for granted in the lab's containers."""

import socket
import subprocess
from pathlib import Path

import pytest
from lab import Lab, Spec
from lab.host import LabError

COMMAND = Path(__file__).parents[2] / "tools/lab"
QUERY = "nvidia-smi --query-gpu=name,compute_cap,driver_version,memory.total --format=csv"


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    shared = tmp_path_factory.mktemp("shared")
    shared.chmod(0o755)
    (shared / "note").write_text("hello")
    with Lab("stock", Spec("bare", toolkit=False, sudo_password="secret"), mounts={"/srv/shared": shared}) as lab:
        yield lab


def test_only_a_login_shell_finds_nvcc(lab):
    assert lab["stock"].run("nvcc --version", check=False).returncode == 127
    assert "V13.0.88" in lab["stock"].run("bash -lc 'nvcc --version'").stdout
    assert "cuda" not in lab["bare"].run("ls /usr/local").stdout


def test_sudo_asks_for_a_password_only_where_told_to(lab):
    assert lab["stock"].run("sudo -n whoami").stdout == "root\n"
    assert "password is required" in lab["bare"].run("sudo -n whoami", check=False).stderr
    assert lab["bare"].run("sudo -S whoami", stdin="secret\n").stdout == "root\n"


def test_nvidia_smi_prints_a_gb10s_lines(lab):
    assert lab["stock"].run(QUERY).stdout.splitlines() == [
        "name, compute_cap, driver_version, memory.total [MiB]",
        "NVIDIA GB10, 12.1, 580.95.05, [N/A]",
    ]
    assert {
        "| NVIDIA-SMI 580.95.05              Driver Version: 580.95.05      CUDA Version: 13.0     |",
        "|   0  NVIDIA GB10                    On  |   0000000F:01:00.0 Off |                  N/A |",
        "| N/A   40C    P8              4W /  N/A  | Not Supported          |      0%      Default |",
    } <= set(lab["stock"].run("nvidia-smi").stdout.splitlines())


def test_gpus_can_change_while_a_box_runs(lab):
    box = lab["bare"]
    box.set_gpus("several")
    assert box.run("nvidia-smi --query-gpu=index,memory.total --format=csv,noheader,nounits").stdout == (
        "0, 97871\n1, [N/A]\n"
    )
    assert box.run("nvidia-smi --query-gpu=colour --format=csv", check=False).returncode == 2
    box.set_gpus("dead_driver")
    with pytest.raises(LabError, match=r"(?s)exit status 9.*couldn't communicate"):
        box.run(QUERY)


def test_a_mount_is_read_only(lab):
    assert lab["stock"].run("cat /srv/shared/note").stdout == "hello"
    assert "Read-only" in lab["stock"].run("touch /srv/shared/note", root=True, check=False).stderr


def test_orphans_are_reaped(lab):
    orphan = int(lab["stock"].run("sleep 0.1 & echo $!").stdout)
    lab["stock"].run(f"timeout 20 sh -c 'while [ -e /proc/{orphan} ]; do sleep 0.1; done'")


def test_a_stopped_box_loses_its_processes_and_keeps_its_disk(lab):
    box = lab["stock"]
    box.run("echo kept > file; setsid -f sleep 600 > /dev/null 2>&1")
    box.stop()
    assert box.run("true", check=False).returncode == 255
    box.start()
    assert box.run("cat file; pgrep -c sleep", check=False).stdout == "kept\n0\n"


def test_a_lab_leaves_nothing_behind():
    with Lab("stock") as lab:
        port = lab["stock"].port
    assert not lab.folder.exists()
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))


def test_the_command_never_deletes_a_folder_that_is_not_a_labs(tmp_path):
    boxes = tmp_path / "boxes.yml"
    boxes.write_text("boxes: {stock: {}}")
    for arguments in (["up", tmp_path, boxes], ["down", tmp_path]):
        result = subprocess.run([COMMAND, *arguments], capture_output=True, text=True)
        assert result.returncode == 1
        assert str(tmp_path) in result.stderr
    assert boxes.exists()
