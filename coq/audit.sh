#!/bin/sh
# The assessor's re-check of the certificates below the current folder. Needs no lusproof, and uses
# nothing that was compiled before. Succeeds if every recorded verdict is backed by its theorem.
#
#   sh ./audit.sh                works in a temporary folder
#   sh LIBRARY/audit.sh WORK     works in WORK, with the library that the caller has compiled in LIBRARY

set -u
library=$(cd "${0%/*}" && pwd)
modules=$(grep '\.v$' "$library/_CoqProject")
if [ $# -eq 1 ]; then
    work=$1
else
    work=$(mktemp -d) || exit 1
    trap 'rm -rf "$work"' EXIT
    trap 'exit 130' INT TERM
fi
log=$work/log

fail() {
    printf 'error: %s\n' "$1" >&2
    sed 's/^/    /' "$log" >&2
    exit 1
}

sh "$library/verdicts.sh" --whole || exit 1
for certificate in certs/*/; do
    (cd "$certificate" && sha256sum --check --quiet SHA256SUMS) >"$log" 2>&1 ||
        fail "$certificate is not as lusproof wrote it"
done
echo "hashes: every file is as lusproof wrote it"

version=$(sh "$library/rocq.sh" version) || exit 1
echo "checker: $(echo "$version" | head -n 1)"
if [ $# -eq 0 ]; then
    library=$work/library
    for file in Makefile rocq.sh theorems.sh smtcoq-axioms.txt _CoqProject $modules; do
        mkdir -p "$(dirname "$library/$file")" && cp "$file" "$library/$file" || exit 1
    done
    MAKEFLAGS='' make -C "$library" library >"$log" 2>&1 || fail "the library does not compile"
fi

set --
for statement in certs/*/Statement.v certs/*/node_*/Statement.v; do
    [ ! -f "$statement" ] || set -- "$@" "${statement%/*}"
done
printf '%s\0' "$@" | xargs -0 -P "$(getconf _NPROCESSORS_ONLN)" -I {} sh "$library/theorems.sh" {} "$work" || exit 1

# shellcheck disable=SC2046
(cd "$work" && sh "$library/rocq.sh" check $(echo "$modules" | sed 's/\.v$//; s|/|.|g; s/^/-norec Lusproof./')) \
    >"$log" 2>&1 || fail "coqchk rejects the library"
echo "library: compiled from its sources, and accepted by coqchk"
for folder in "$@"; do
    cat "$work/$folder/summary" || exit 1
done

sh "${0%/*}/verdicts.sh" "$work"
echo "The audit passed: each verdict above that is not \`unknown\` is a theorem."
