#!/bin/sh
# Freezes this release: records the digest of its library in src/evidence/releases.txt, and keeps a
# folder that it wrote in tests/frozen/, which `lusproof check` must accept in every later release.
set -eu

version=$(cargo run --quiet -- --version | cut -d ' ' -f 2)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cp examples/crossing.lus examples/tank.lus "$work"
# tank.lus has a falsified property, so that the folder has both kinds of theorem.
cargo run --quiet -- gen "$work" --jobs 1 --out "$work/coq" >/dev/null || [ $? = 40 ]
digest=$(sed -n 's/^  "library": "\(.*\)",$/\1/p' "$work/coq/certs/tank/manifest.json")

releases=src/evidence/releases.txt
{ grep -v "^$version " $releases || true; echo "$version $digest"; } >"$work.txt"
mv "$work.txt" $releases
mkdir -p tests/frozen
tar -C "$work" --sort=name --mtime=@0 --owner=0 --group=0 --numeric-owner --mode=u=rwX,go=rX -cf - . |
    gzip -9n >"tests/frozen/$version.tar.gz"
echo "Froze lusproof $version, with the library $digest"
