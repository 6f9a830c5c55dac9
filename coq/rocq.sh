#!/bin/sh
# Runs Rocq on the library beside this script: sh ./rocq.sh compile|check|version ARGUMENT...
# Takes the programs from $COQBIN if that is set, and from the PATH otherwise.

bin=${COQBIN:+$COQBIN/}
library=${0%/*}
action=$1
shift

# Large certificates need a deep stack. Small ones take half the time in a roomy heap of huge pages.
# shellcheck disable=SC3045
ulimit -s unlimited 2>/dev/null || ulimit -s "$(ulimit -H -s)"
export OCAMLRUNPARAM="${OCAMLRUNPARAM:-s=8M,h=32M,o=400}"
export GLIBC_TUNABLES="${GLIBC_TUNABLES:-glibc.malloc.hugetlb=1}"

case $action in
compile) set -- -q -noglob -w -unknown-warning,-deprecated,-register-all -exclude-dir certs -Q "$library" Lusproof "$@" ;;
check) set -- -silent -bytecode-compiler yes -Q "$library" Lusproof "$@" ;;
version) set -- --version ;;
esac

if command -v "${bin}coqc" >/dev/null; then
    [ "$action" = check ] && exec "${bin}coqchk" "$@"
    exec "${bin}coqc" "$@"
elif command -v "${bin}rocq" >/dev/null; then
    [ "$action" = check ] && exec "${bin}rocq" check "$@"
    exec "${bin}rocq" compile "$@"
fi
echo "error: Rocq (Coq) is not installed: there is no coqc or rocq in ${COQBIN:-the PATH}" >&2
echo "  = help: run \`sudo apt-get install coq libcoq-stdlib\` or \`opam install rocq-prover\`, or set COQBIN to its folder" >&2
exit 127
