#!/usr/bin/env bash
# Type-checks every tracked TypeScript project.
# Usage: scripts/check-types.sh TYPESCRIPT_VERSION
set -euo pipefail
cd "$(dirname "$0")/.."

version=${1:?usage: $0 TYPESCRIPT_VERSION}
prefix=.cache/typescript-$version
tsc=$prefix/node_modules/.bin/tsc

projects=$(git ls-files ':(glob)**/tsconfig.json')
while IFS= read -r project; do
	[[ -n $project ]] || continue
	scripts/ensure.sh node </dev/null
	if [[ ! -x $tsc ]]; then
		npm install --prefix "$prefix" --no-audit --no-fund "typescript@$version" </dev/null
	fi
	echo "tsc -p $project"
	"$tsc" -p "$project" --noEmit </dev/null
done <<<"$projects"
