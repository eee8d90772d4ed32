#!/bin/sh
# make-page.sh PROGRAM PURPOSE OUTPUT: writes the program's manual page from what its --help says.
set -eu
program=$1
here=$(dirname "$0")
name=$(basename "$program")

# As in a cross build, or on a login node that lacks the compute nodes' libraries.
if ! version=$("$program" --version); then
    echo "$name does not run on this machine, so it gets no manual page" >&2
    exit 0
fi

{
    printf '.TH %s 1 "" "%s"\n.nh\n.ad l\n' "$(echo "$name" | tr '[:lower:]' '[:upper:]')" "$version"
    printf '.SH NAME\n%s \\- %s\n' "$name" "$2"
    "$program" --help | awk -f "$here/help-to-man.awk"
    for form in $("$program" --help | awk '/^$/ { exit } { sub(/^Usage:/, "") } $2 ~ /^[a-z]+$/ { print $2 }'); do
        "$program" "$form" --help | awk -v form="$form" -f "$here/help-to-man.awk"
    done
    cat "$here/ending.man"
} >"$3"
