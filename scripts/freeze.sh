#!/bin/sh
# Freezes the release of the binary LUSPROOF: sh scripts/freeze.sh LUSPROOF
# Records the digest of its library in src/evidence/releases.txt, and keeps a folder that it wrote in tests/frozen/,
# which `lusproof check` must accept in every later release.
set -eu

lusproof=$1
version=$("$lusproof" --version | cut -d ' ' -f 2)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
folder=$work/frozen

mkdir "$folder"
cp examples/crossing.lus examples/tank.lus examples/voter.lus "$folder"
# tank.lus has a falsified property, so that the folder has both kinds of theorem.
"$lusproof" gen "$folder" --jobs 1 --out "$folder/coq" --quiet >"$work/log" || [ $? = 40 ]
digest=$(sed -n 's/^  "library": "\(.*\)",$/\1/p' "$folder/coq/certs/tank/manifest.json")

releases=src/evidence/releases.txt
{ sed "/^$version /d" $releases && echo "$version $digest"; } >"$work/releases"
cmp -s "$work/releases" $releases || cp "$work/releases" $releases
tar -C "$folder" --sort=name --mtime=@0 --owner=0 --group=0 --numeric-owner --mode=u=rwX,go=rX -cf "$work/tar" .
gzip -9n <"$work/tar" >"tests/frozen/$version.tar.gz"
echo "Froze lusproof $version, with the library $digest"
