#!/bin/sh
# The assessor's re-check of the certificates below the current folder. Needs no lusproof, and uses
# nothing that was compiled before. Succeeds if every recorded verdict is backed by its theorem.
#
#   sh ./audit.sh                 works in a temporary folder
#   sh ./audit.sh WORK LIBRARY    works in WORK, with a library that the caller has just built

set -u
rules=$(cd "${0%/*}" && pwd)

fail() {
    printf 'error: %s\n' "$1" >&2
    [ $# -lt 2 ] || sed 's/^/    /' "$2" >&2
    exit 1
}

if [ $# -eq 0 ]; then
    work=$(mktemp -d) || exit 1
    trap 'rm -rf "$work"' EXIT
    trap 'exit 130' INT TERM
    library=$work/library
else
    work=$1 library=$2
fi
log=$work/log
modules=$(grep '\.v$' _CoqProject)

rocq() {
    (cd "$1" && shift && sh "$library/rocq.sh" "$@") >"$log" 2>&1
}

check_hashes() {
    sha256=sha256sum
    command -v sha256sum >/dev/null || sha256='shasum -a 256'
    for entry in certs/.index/*; do
        [ ! -f "$entry" ] || [ -f "certs/${entry##*/}/manifest.json" ] ||
            fail "the certificate of $(cat "$entry") is missing"
    done
    for certificate in certs/*/; do
        [ -f "$certificate/SHA256SUMS" ] || fail "there is no certificate in $certificate"
        (cd "$certificate" && $sha256 --check --quiet SHA256SUMS) >"$log" 2>&1 ||
            fail "$certificate is not as lusproof wrote it" "$log"
    done
}

build_library() {
    for file in Makefile rocq.sh _CoqProject $modules; do
        mkdir -p "$(dirname "$library/$file")" && cp "$file" "$library/$file" || exit 1
    done
    make -C "$library" library >"$log" 2>&1 || fail "the library does not compile" "$log"
}

# Each theorem is stated afresh from the verdict, about the Statement.v that was compiled on its own.
# Nothing is imported, so no notation or name of Proof.v can change what these statements mean.
write_audit() {
    awk -F '\t' '
        function expect(claim) {
            print "Definition claim_" NR " : Prop := " claim "."
            proofs = proofs "Definition audit_" NR " : Audit.claim_" NR " := Proof." $4 ".\n"
            uses = uses " let _ := audit_" NR " in"
        }
        BEGIN { print "Require Statement." }
        NR == 1 || $2 == "unknown" { next }
        $3 !~ /^[A-Za-z0-9_\047]+$/ || $4 !~ /^[A-Za-z0-9_\047]+$/ { exit 1 }
        $1 == "witness" { expect("Statement.witness_claim " $3); has_run = $3 > 0; next }
        $2 == "vacuous" { expect("Statement.vacuous_claim"); next }
        # The claim of a reachability property is that it cannot be reached.
        ($2 == "valid") == ($1 == "invariant") { expect("Statement." $3); needs_run = 1; next }
        { expect("~ Statement." $3) }
        END {
            print "Require Proof.\n" proofs "Definition all :=" uses " tt.\nPrint Assumptions all."
            if (needs_run && !has_run) exit 1
        }' "$1"
}

# Prints the assumptions that Rocq reported, apart from those listed in the file $1.
unexpected_assumptions() {
    grep -qx 'Closed under the global context' "$log" && return
    grep -qx 'Axioms:' "$log" || echo "Rocq did not list the assumptions"
    sed -n '/^Axioms:$/,$p' "$log" | awk 'NR > 1 && /^[^ ]/ { print $1 }' | grep -vxF -f "$1"
}

audit() {
    table=$1/verdicts.tsv build=$work/$1
    sed -n 's/^Definition \(claim_[^ ]*\) .*/\1/p' "$1/Statement.v" | sort >"$work/stated"
    awk -F '\t' 'NR > 1 && $1 != "witness" { print $3 }' "$table" | sort | diff "$work/stated" - >"$log" ||
        fail "$table does not list the claims of Statement.v" "$log"

    # Proof.v goes first, so that whatever it does, the files of the audit are written after it.
    mkdir -p "$build" && cp "$1"/*.v "$build" || exit 1
    rocq "$build" compile Proof.v || fail "Rocq rejects $1/Proof.v" "$log"
    cp "$1/Statement.v" "$build" || exit 1
    rocq "$build" compile Statement.v || fail "Rocq rejects $1/Statement.v on its own" "$log"
    write_audit "$table" >"$build/Audit.v" || fail "$table is malformed, or claims validity without a witness run"
    rocq "$build" compile Audit.v || fail "a theorem of $1/Proof.v does not prove its claim" "$log"

    allowed=/dev/null
    grep -q '"backend": "smtcoq"' "$2/manifest.json" && allowed=$rules/smtcoq-axioms.txt
    unexpected_assumptions "$allowed" >"$work/axioms"
    [ ! -s "$work/axioms" ] || fail "$1/Proof.v rests on an axiom or an admitted proof" "$work/axioms"
    echo "$1: each theorem proves its claim"
    sed -n -e '/^Closed under/p' -e '/^Axioms:$/,$p' "$log" | awk '/^[^ ]/ { sub(/ :.*/, ""); print "    " $0 }'

    rocq "$build" check -Q . "" -norec Statement -norec Proof -norec Audit || fail "coqchk rejects $1" "$log"
}

check_hashes
echo "hashes: every file is as lusproof wrote it"

[ $# -gt 0 ] || build_library
rocq . version || fail "Rocq does not run" "$log"
head -n 1 "$log"
# shellcheck disable=SC2046
rocq "$work" check $(echo "$modules" | sed 's/\.v$//; s|/|.|g; s/^/-norec Lusproof./') ||
    fail "coqchk rejects the library" "$log"
echo "library: compiled from its sources, and accepted by coqchk"

for certificate in certs/*/; do
    for statement in "$certificate"Statement.v "$certificate"node_*/Statement.v; do
        [ ! -f "$statement" ] || audit "${statement%/*}" "$certificate"
    done
done

sh "$rules/verdicts.sh" "$work"
echo "The audit passed: each verdict above that is not \`unknown\` is a theorem."
