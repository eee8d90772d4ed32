#!/usr/bin/env bash
# Installs the test tools, builds with Open MPI and with MPICH, and runs every test. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$(realpath "$0")")/.."
# shellcheck source=share/packages.sh
source share/packages.sh

install_build_packages
mapfile -t packages <tests/packages.txt
install_without_servers "${packages[@]}"

for mpi in openmpi mpich; do
    cmake -B "build-$mpi" -DMPI_C_COMPILER="mpicc.$mpi" -DFABRICMAP_TESTS=ON -DFABRICMAP_WERROR=ON \
        -DCMAKE_C_COMPILER_LAUNCHER=ccache >/dev/null
    cmake --build "build-$mpi" --parallel "$(nproc)" >/dev/null
done
ctest --test-dir build-openmpi --output-on-failure

# Root, for the network namespaces. Debian's own Python, as the test tools are its packages.
as_root env PYTHONDONTWRITEBYTECODE=1 /usr/bin/python3 -m pytest "$@"
