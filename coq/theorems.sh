#!/bin/sh
# Tests that a certificate's theorems prove what its verdicts say, from no axiom: sh ./theorems.sh FOLDER [WORK]
# FOLDER holds a Proof.v. Uses the compiled library beside this script, and leaves a summary in WORK/FOLDER.

set -u
library=$(cd "${0%/*}" && pwd)
folder=$1
table=$folder/verdicts.tsv
if [ $# -eq 2 ]; then
    work=$2
else
    work=$(mktemp -d) || exit 1
    trap 'rm -rf "$work"' EXIT
    trap 'exit 130' INT TERM
fi
build=$work/$folder
log=$build/log
mkdir -p "$build" || exit 1

fail() {
    printf 'error: %s\n%s\n' "$1" "$(sed 's/^/    /' "$log")" >&2
    exit 1
}

rocq() {
    (cd "$build" && sh "$library/rocq.sh" "$@") >"$log" 2>&1
}

# Each theorem is stated afresh from the verdict, about the Statement.v that was compiled on its own.
# Proof.v is not imported, so none of its notations or names can change what these statements mean.
write_audit() {
    awk -F '\t' '
        function expect(claim) {
            print "Definition claim_" NR " : Prop := " claim "."
            proofs[++count] = "Definition audit_" count " : Audit.claim_" NR " := Proof." $4 "."
        }
        BEGIN { print "From Coq Require Import BinNat.\nRequire Statement." }
        NR == 1 || $2 == "unknown" { next }
        $3 !~ /^[A-Za-z0-9_\047]+$/ || $4 !~ /^[A-Za-z0-9_\047]+$/ { exit 1 }
        $1 == "witness" { expect("Statement.witness_claim " $3 "%N"); has_run = $3 > 0; next }
        $2 == "vacuous" { expect("Statement.vacuous_claim"); next }
        # The claim of a reachability property is that it cannot be reached.
        ($2 == "valid") == ($1 == "invariant") { expect("Statement." $3); needs_run = 1; next }
        { expect("~ Statement." $3) }
        END {
            print "Require Proof."
            for (i = 1; i <= count; i++) print proofs[i]
            print "Definition all :="
            for (i = 1; i <= count; i++) print "  let _ := audit_" i " in"
            print "  tt.\nPrint Assumptions all."
            if (needs_run && !has_run) exit 1
        }' "$table"
}

# The names of the assumptions in what `Print Assumptions` answered, or a complaint if it gave no list.
assumptions() {
    awk '
        is_listed && /^[^ ]/ { print $1 }
        $0 == "Axioms:" { is_listed = 1 }
        { last = $0 }
        END { if (!is_listed && last != "Closed under the global context") print "(not listed by Rocq)" }' "$log"
}

sed -n 's/^Definition \(claim_[^ ]*\) : Prop .*/\1/p' "$folder/Statement.v" | sort >"$build/stated"
awk -F '\t' 'NR > 1 && $1 != "witness" { print $3 }' "$table" | sort | diff "$build/stated" - >"$log" ||
    fail "$table does not list the claims of Statement.v"

# Proof.v goes first, so that whatever it does, the files of the audit are written after it.
cp "$folder"/*.v "$build" && chmod u+w "$build"/*.v || exit 1
rocq compile Proof.v || fail "Rocq rejects $folder/Proof.v"
cp "$folder/Statement.v" "$build" || exit 1
rocq compile Statement.v || fail "Rocq rejects $folder/Statement.v on its own"
write_audit >"$build/Audit.v" || fail "$table is malformed, or claims validity without a witness run"
rocq compile Audit.v || fail "a theorem of $folder/Proof.v does not prove its claim"

assumptions >"$build/axioms"
allowed=/dev/null
grep -qs '^    "backend": "smtcoq"' "$folder/manifest.json" "$folder/../manifest.json" &&
    allowed=$library/smtcoq-axioms.txt
! grep -vxF -f "$allowed" "$build/axioms" >"$log" || fail "$folder/Proof.v rests on an axiom or an admitted proof"

rocq check -Q . "" -norec Statement -norec Proof -norec Audit || fail "coqchk rejects $folder"

{
    echo "$folder: each theorem proves its claim, and coqchk agrees"
    if [ -s "$build/axioms" ]; then
        echo "    Axioms, all of them SMTCoq's:" && sed 's/^/        /' "$build/axioms"
    else
        echo "    Closed under the global context"
    fi
} >"$build/summary"
