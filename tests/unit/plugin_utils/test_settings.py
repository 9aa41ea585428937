"""Variables give the clean value however they are written, or a message that names the cause."""

import pytest
from ansible_collections.gb10.wheels.plugins.plugin_utils import settings


@pytest.mark.parametrize(
    ("name", "spellings", "value"),
    [
        ("recipes", ["jax", " JAX ", ["jax"], "[jax]", "jax,jax"], ["jax"]),
        ("recipes", ["paddle,jax", "paddle jax", "[Paddle, JAX]", "['paddle', 'jax']"], ["paddle", "jax"]),
        ("wait", [False, "false", "no", "False", "off", 0, "NO "], False),
        ("wait", [True, "yes", "True", 1, None], True),
        ("cuda_archs", [121, 12.1, "12.1", "sm_121", "GB10", [121, "sm_121"]], [121]),
        ("cuda_archs", ["11.0;12.1", "thor, gb10", [11.0, 12.1]], [110, 121]),
        ("python", [3.1, "3.10", "python3.10"], "3.10"),
        ("python", ["/opt/my python/bin/python3"], "/opt/my python/bin/python3"),
        ("max_jobs", [4, "4", 4.0], 4),
        ("root", ["/srv/gb10/", "/srv//gb10"], "/srv/gb10"),
        ("nvidia_pins", ["a[x,y]>=1,<2, b", ["a[x,y]>=1,<2", "b"]], ["a[x,y]>=1,<2", "b"]),
        ("index_url", ["https://me:token@index.example/simple?key=1"], "https://index.example/simple"),
    ],
)
def test_spellings_give_one_value(name, spellings, value):
    assert [settings.read_one(name, {f"gb10_{name}": spelling}) for spelling in spellings] == [value] * len(spellings)


@pytest.mark.parametrize(
    ("name", "value", "fix"),
    [
        ("wait", "maybe", "true or false"),
        ("max_jobs", 1.5, "a whole number"),
        ("max_jobs", -1, "0 or more"),
        ("max_jobs", True, "a number"),
        ("memory_reserve_gb", "8 GB", "a number"),
        ("memory_reserve_gb", "nan", "a number"),
        ("poll_seconds", 0, "more than 0"),
        ("python", 3.2, "such as 3.12"),
        ("cuda_home", "cuda", "an absolute path"),
        ("cudnn_version", 9.2, "in quotes"),
        ("root", "/", "an absolute path"),
        ("root", "/opt/../etc", "an absolute path"),
        ("apt_packages", "--purge", "the name of an apt package"),
        ("smoke_env", {"A B": 1}, "the name of an environment variable"),
        ("smoke_env", {"A": True}, "in quotes"),
        ("nvidia_pins", "x @ https://files.example/x.whl", "a name from an index"),
        ("event_log", "/no/such/folder/events", "that you can write"),
    ],
)
def test_a_bad_value_is_named_and_the_default_stands_in(name, value, fix):
    values, (problem,) = settings.read({f"gb10_{name}": value})

    assert f"gb10_{name}" in problem.cause
    assert fix in problem.fix
    assert values == settings.read({})[0]


def test_a_refusal_repeats_no_token():
    _, (problem,) = settings.read({"gb10_wait": "https://me:token@index.example/"})

    assert problem.cause == "gb10_wait is 'https://index.example/'."


def test_the_store_is_in_the_users_data_folder(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))

    assert settings.read_one("store", {}) == str(tmp_path / "gb10-wheels" / "store")


def test_unknown_variables_get_the_nearest_name():
    names = ["gb10_recipies", "GB10_ROOT", "gb10-wait", "gb10_mine_flag", "gb10_mine_ref", "gb10_jax_llvm", "other"]

    assert {problem.cause.split()[0]: problem.fix for problem in settings.unknown_variables(names, ["mine"])} == {
        "gb10_recipies": "Did you mean gb10_recipes?",
        "GB10_ROOT": "Did you mean gb10_root?",
        "gb10-wait": "Did you mean gb10_wait?",
        "gb10_mine_flag": "Did you mean gb10_mine_flags?",
    }
