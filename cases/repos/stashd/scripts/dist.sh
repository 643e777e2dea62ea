#!/bin/sh
set -eu

version=$1
rm -rf dist
mkdir dist

for target in linux/amd64 linux/arm64 darwin/arm64 windows/amd64; do
	os=${target%/*}
	arch=${target#*/}
	out="dist/stashd-$os-$arch"
	if [ "$os" = windows ]; then out="$out.exe"; fi
	CGO_ENABLED=0 GOOS=$os GOARCH=$arch go build -trimpath -ldflags "-s -w -X main.version=$version" -o "$out" ./cmd/stashd
done
