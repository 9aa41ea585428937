import shlex

import pytest
from ansible_collections.gb10.wheels.roles.jax.files.external_repositories import copy, override


@pytest.fixture
def fetch(tmp_path):
    def make(*names):
        for name in names:
            (tmp_path / "fetched" / name).mkdir(parents=True)
            (tmp_path / "fetched" / name / "matrix.h").write_text("typo")
            (tmp_path / "fetched" / name / "BUILD").symlink_to("/absent/cutlass.BUILD")
        return tmp_path / "fetched"

    return make


@pytest.mark.parametrize(
    "folder", ["cutlass", "xla~~third_party_ext~cutlass", "xla++third_party_ext+cutlass", "cutlass+"]
)
def test_only_a_changed_copy_replaces_its_repository(fetch, tmp_path, folder):
    fetched, copies, bazelrc = fetch(folder, "not_cutlass", "eigen"), tmp_path / "copies", tmp_path / "bazelrc"
    copy(fetched, copies, ["eigen"], ["cutlass", "gone"])
    (copies / "cutlass/matrix.h").write_text("mended")
    override(fetched, copies, bazelrc)
    assert shlex.split(bazelrc.read_text()) == ["common", f"--override_repository={folder}={copies}/cutlass"]
    assert (fetched / folder / "matrix.h").read_text() == "typo"
    assert list((copies / "gone").iterdir()) == []


def test_a_second_copy_starts_afresh(fetch, tmp_path):
    fetched = fetch("cutlass")
    copy(fetched, tmp_path / "copies", ["cutlass"], [])
    (tmp_path / "copies/cutlass/matrix.h").write_text("half patched")
    copy(fetched, tmp_path / "copies", ["cutlass"], [])
    assert (tmp_path / "copies/cutlass/matrix.h").read_text() == "typo"


def test_an_unknown_name_is_refused_with_the_nearest(fetch, tmp_path):
    with pytest.raises(SystemExit, match=r"named eigen\. The nearest names are: eigen_archive"):
        copy(fetch("eigen_archive", "xla"), tmp_path / "copies", ["eigen"], [])


def test_an_ambiguous_name_is_refused(fetch, tmp_path):
    with pytest.raises(SystemExit, match=r"zlib could mean xla\+\+ext\+zlib or zlib\+"):
        copy(fetch("zlib+", "xla++ext+zlib"), tmp_path / "copies", ["zlib"], [])
