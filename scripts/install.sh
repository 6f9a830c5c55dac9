#!/bin/sh
# Installs the Debian packages of the programs that are missing: sh scripts/install.sh PROGRAM...
set -eu

missing=
for program in "$@"; do
    case $program in
    coqc)
        bin=${COQBIN:+$COQBIN/}
        command -v "${bin}coqc" >/dev/null || command -v "${bin}rocq" >/dev/null || missing="$missing coq libcoq-stdlib"
        ;;
    cc) command -v cc >/dev/null || missing="$missing build-essential" ;;
    venv) python3 -c 'import ensurepip' 2>/dev/null || missing="$missing python3-venv" ;;
    *) command -v "$program" >/dev/null || missing="$missing $program" ;;
    esac
done
[ -n "$missing" ] || exit 0

if ! command -v apt-get >/dev/null; then
    echo "error: please install these, and try again:$missing" >&2
    exit 1
fi
echo "Installing the missing Debian packages:$missing"
sudo=
[ "$(id -u)" = 0 ] || sudo=sudo
$sudo apt-get update -q
# shellcheck disable=SC2086
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -q -y --no-install-recommends $missing
