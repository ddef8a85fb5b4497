#!/usr/bin/env bash
# Checks docker-compose.yml against the Compose specification. This needs no
# Docker engine, and so does not show that the image builds or runs.
# Usage: scripts/check-compose.sh COMPOSE_VERSION   (installed if there is no Compose)
set -euo pipefail
cd "$(dirname "$0")/.."

version=${1:?usage: $0 COMPOSE_VERSION}
prefix=$PWD/.cache/compose-$version

if docker compose version >/dev/null 2>&1; then
	compose=(docker compose)
elif command -v docker-compose >/dev/null; then
	compose=(docker-compose)
elif [[ -x $prefix/bin/docker-compose ]]; then
	compose=("$prefix/bin/docker-compose")
elif command -v micromamba >/dev/null; then
	echo "Missing: Docker Compose. Installing it from conda-forge into .cache."
	micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "docker-compose=$version"
	compose=("$prefix/bin/docker-compose")
else
	echo "Checking docker-compose.yml needs Docker Compose, or micromamba to install it." >&2
	exit 1
fi

"${compose[@]}" --file docker-compose.yml config --quiet
echo "docker-compose.yml is valid."
