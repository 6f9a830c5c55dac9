#!/bin/sh
# Has Rocq check the Proof.v in FOLDER, unless it has accepted these very files: sh ./certify.sh FOLDER
# Hashes decide that, since copies and archives keep old time stamps. Leaves a Proof.vo only on success.

library=$PWD
folder=$1
certificate=$(echo "$folder" | cut -d / -f 1,2)

is_intact() { (cd "$certificate" && sha256sum -c SHA256SUMS) >/dev/null 2>&1; }
inputs() { head -n 1 .rocq-version && (cd "$certificate" && sha256sum SHA256SUMS); }
object() { (cd "$folder" && sha256sum Proof.vo); }

fail() {
    [ $# -eq 0 ] || printf '%s\n' "$@" >&2
    rm -f "$folder/Proof.vo"
    exit 1
}

[ -f "$folder/Proof.vo" ] && is_intact && { inputs && object; } 2>/dev/null | cmp -s - "$folder/checked.txt" && exit 0

echo "ROCQ $folder/Proof.v"
rm -f "$folder/Proof.vo" "$folder/checked.txt" || exit 1
before=$(inputs 2>/dev/null)
# Proof.v loads the files beside it, so that Rocq starts only once.
if ! (cd "$folder" && sh "$library/rocq.sh" compile Proof.v); then
    grep -q 'Require.*SMTCoq' "$folder/Proof.v" || fail
    fail "  = help: this certificate needs SMTCoq and veriT: see docs/smtcoq.md of lusproof"
fi

if is_intact; then
    { echo "$before" && object; } >"$folder/checked.txt" || fail
else
    echo "$folder is not as lusproof wrote it: testing its theorems against its verdicts"
    sh ./theorems.sh "$folder" || fail
fi
[ "$(inputs 2>/dev/null)" = "$before" ] ||
    fail "error: $certificate was replaced while Rocq checked it" "  = help: run make again"
