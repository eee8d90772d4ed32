#!/bin/sh
# with-adapters.sh TREE COMMAND...
# Runs the command with TREE in the place of /sys/class/infiniband, or TREE/HOSTNAME if that exists. Needs root.
set -eu
tree=$(realpath "$1")
shift
[ ! -d "$tree/$(hostname)" ] || tree=$tree/$(hostname)
# shellcheck disable=SC2016
exec unshare --mount sh -euc '
    classes=$(mktemp -d)
    cp -a /sys/class/net "$classes"
    mount -t tmpfs none /sys/class
    mv "$classes/net" /sys/class
    rmdir "$classes"
    ln -s "$0" /sys/class/infiniband
    exec "$@"' "$tree" "$@"
