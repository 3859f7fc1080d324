#!/bin/sh
# The GPU tests, then the GPU benchmark. Arguments go to the benchmark; PYTHON names the interpreter.
cd "$(dirname "$0")/.." || exit
python=${PYTHON:-python3}
"$python" -m pytest -m gpu
tests=$?
"$python" -m benchmarks gpu "$@" && exit "$tests"
