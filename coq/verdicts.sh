#!/bin/sh
# Prints the verdicts of the certificates below the current folder: sh ./verdicts.sh [BUILD FOLDER]
# Succeeds only if each is whole and compiled, there is a property, and every property is valid.

built=${1:-.}
status=0

incomplete() {
    printf 'error: %s\n  = help: %s\n' "$1" "$2" >&2
    status=1
}

for entry in certs/.index/*; do
    [ ! -f "$entry" ] || [ -d "certs/${entry##*/}" ] || incomplete "the certificate of $(cat "$entry") is missing" \
        "run \`lusproof gen\` on it again or, if it is retired, delete $entry"
done

set --
for certificate in certs/*/; do
    [ -d "$certificate" ] || continue
    # The manifest is written last.
    [ -f "${certificate}manifest.json" ] ||
        incomplete "$certificate holds no whole certificate" "run \`lusproof gen\` on its source again"
    for folder in "$certificate" "$certificate"node_*/; do
        [ -f "${folder}Statement.v" ] || [ -f "${folder}verdicts.tsv" ] || continue
        set -- "$@" "checked=$([ -f "$built/${folder}Proof.vo" ] && echo yes)" "${folder}verdicts.tsv"
    done
done

awk -F '\t' '
    FNR == 1 { folder = FILENAME; sub(/^certs\//, "", folder); sub(/\/verdicts.tsv$/, "", folder); next }
    $1 == "witness" { next }
    { verdict = checked ? $2 : "unchecked"; printf "%-9s  %s: %s\n", verdict, folder, $5; all++; valid += verdict == "valid" }
    END {
        if (all) printf "%d of %d valid\n", valid, all
        else print "error: there is no property here\n  = help: run `lusproof gen FILE` first"
        exit !all || valid < all
    }' "$@" /dev/null && exit $status
