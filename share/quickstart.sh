#!/usr/bin/env bash
# Installs what is missing, builds fabricmap, and maps ranks on this machine. Arguments go to fabricmap.
set -euo pipefail
top=$(dirname "$(dirname "$(realpath "$0")")")
# shellcheck source=share/packages.sh
source "$top/share/packages.sh"

install_build_packages
command -v mpicc >/dev/null || install_missing openmpi-bin libopenmpi-dev
cmake -S "$top" -B "$top/build" >/dev/null
cmake --build "$top/build" --parallel "$(nproc)" | sed -n '/^Features/,/^\[/{/^\[/!p}'

# Open MPI otherwise refuses root, and more ranks than cores. Other launchers ignore these.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
export PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
mpirun -n 4 "$top/build/fabricmap" --size 1M --window 30 "$@"
