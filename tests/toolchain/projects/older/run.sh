#!/usr/bin/env bash
# usage: run.sh cpu|sim|npu [SOC]
set -e
mode=$1 soc=${2:-Ascend910B3} here=$(dirname "$0")
# shellcheck source=/dev/null
source "$ASCEND_INSTALL_PATH/bin/setenv.bash"
cmake -S "$here" -B "build-$mode" -DRUN_MODE="$mode" -DSOC_VERSION="$soc" -DCMAKE_INSTALL_PREFIX="$PWD/out-$mode" \
    -DASCEND_CANN_PACKAGE_PATH="$ASCEND_INSTALL_PATH"
cmake --build "build-$mode" -j
cmake --install "build-$mode"
LD_LIBRARY_PATH=$PWD/out-$mode/lib:$ASCEND_INSTALL_PATH/lib64 "out-$mode/bin/program"
