# shellcheck shell=sh
# Usage: build_wheel.sh PYTHON_TAG OUT BAZEL...
# Runs Bazel and saves its wheel at once, since the build for the next Python may empty that folder.
set -eu
python_tag=$1
out=$2
shift 2
"$@"
install -m 644 -t "$out" bazel-bin/tensorflow/tools/pip_package/wheel_house/*-"$python_tag"-*.whl
