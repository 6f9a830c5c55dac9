#!/bin/sh
# Prints the verdicts of the certificates below the current folder: sh ./verdicts.sh [BUILD FOLDER]
# Succeeds only if each is whole and compiled, there is a property, and every property is valid.
# `sh ./verdicts.sh --whole` only tests that there are certificates, and that each is whole.

built=${1:-.}
status=0

incomplete() {
    printf 'error: %s\n  = help: %s\n' "$1" "${2:-run \`lusproof gen\` on its source again}" >&2
    status=1
}

for entry in certs/.index/*; do
    [ -f "$entry" ] || continue
    source=$(cat "$entry")
    sums=certs/${entry##*/}/SHA256SUMS
    if [ ! -d "${sums%/*}" ]; then
        incomplete "the certificate of $source is missing" \
            "run \`lusproof gen\` on it again or, if it is retired, delete $entry"
    elif [ "$built" = . ] && [ -f "$source" ] && ! grep -qs "^$(sha256sum <"$source" | cut -c -64)  source/" "$sums"; then
        printf 'warning: %s has changed, and its verdicts are about the copy in %s\n' "$source" "${sums%/*}/source" >&2
    fi
done

set --
for certificate in certs/*/; do
    [ -d "$certificate" ] || continue
    # The manifest is written last.
    if [ ! -f "${certificate}manifest.json" ] || [ ! -f "${certificate}SHA256SUMS" ]; then
        incomplete "$certificate holds no whole certificate"
        continue
    fi
    while read -r _ file; do
        file=$certificate$file
        if [ ! -f "$file" ]; then
            incomplete "$file is missing"
        elif [ "${file##*/}" = verdicts.tsv ]; then
            set -- "$@" "checked=$([ -f "$built/${file%/*}/Proof.vo" ] && echo yes)" "$file"
        fi
    done <"${certificate}SHA256SUMS"
done
[ $# -gt 0 ] || [ $status = 1 ] || incomplete "there is no certificate here" "run \`lusproof gen FILE\` first"
[ $# -gt 0 ] && [ "$built" != --whole ] || exit $status

awk -F '\t' '
    FNR == 1 { folder = FILENAME; sub(/^certs\//, "", folder); sub(/\/verdicts.tsv$/, "", folder); next }
    $1 == "witness" { next }
    { verdict = checked ? $2 : "unchecked"; printf "%-9s  %s: %s\n", verdict, folder, $5; all++; valid += verdict == "valid" }
    END { printf "%d of %d valid\n", valid, all; exit !all || valid < all }' "$@" && exit $status
