#!/usr/bin/env bash
# fresh-machine.sh [quickstart] [install] [package] [tests]
# Follows the README in a bare Debian tree, so that nothing installed by hand hides a missing step. It takes a
# clone of this repository's HEAD, and needs root. Without arguments it runs all four steps:
#   quickstart  share/quickstart.sh, which the next two steps need
#   install     cmake --install, then a map with the clone out of sight
#   package     cpack, then apt installs the .deb in a second bare tree, which maps
#   tests       tests/run.sh
# SUITE (bookworm) and MIRROR go to debootstrap.
set -euo pipefail
top=$(dirname "$(dirname "$(realpath "$0")")")
# shellcheck source=share/packages.sh
source "$top/share/packages.sh"
[ $# -gt 0 ] || set -- quickstart install package tests
install_missing debootstrap git

scratch=$(mktemp -d)
trap 'rm -rf --one-file-system "$scratch"' EXIT

# inside TREE SCRIPT. The mounts and the processes end with it.
inside() {
    # shellcheck disable=SC2016
    unshare --mount --pid --fork --kill-child sh -euc '
        mount --bind "$0" "$0"
        cd "$0"
        mount -t proc none proc
        mount --rbind /sys sys
        mount --rbind /dev dev
        cp /etc/hosts /etc/resolv.conf etc
        pivot_root . mnt
        umount --lazy /mnt
        env -i HOME=/root PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin bash -euc "$1"' "$scratch/$1" "$2"
}

# shellcheck disable=SC2016
main_job='
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    cd "$(mktemp -d)"
    mpirun --oversubscribe -n 3 fabricmap --size 1M --window 30 --output run
    fabricmap-report run --output again
    test -s again/index.html'

debootstrap --variant=minbase "${SUITE:-bookworm}" "$scratch/bare" ${MIRROR:+"$MIRROR"} >/dev/null
cp -a "$scratch/bare" "$scratch/work"
git clone --quiet "file://$top" "$scratch/work/root/fabricmap"

for step in "$@"; do
    echo "== $step"
    case $step in
    quickstart) inside work 'cd ~/fabricmap; share/quickstart.sh; test -s fabricmap-*/index.html' ;;
    install) inside work "cmake --install ~/fabricmap/build >/dev/null; mount -t tmpfs none ~/fabricmap; $main_job" ;;
    package)
        inside work 'cd ~/fabricmap; . share/packages.sh; install_missing dpkg-dev file; cd build; cpack'
        cp "$scratch"/work/root/fabricmap/build/*.deb "$scratch/bare/root"
        inside bare "apt-get update -qq; DEBIAN_FRONTEND=noninteractive apt-get install -y -qq \
            --no-install-recommends /root/*.deb >/dev/null; $main_job"
        ;;
    tests) inside work 'cd ~/fabricmap; tests/run.sh' ;;
    *) echo "there is no step '$step'" >&2 && exit 2 ;;
    esac
done
echo "All passed: $*"
