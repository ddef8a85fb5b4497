#!/usr/bin/env bash
# Fails if `go generate` changes anything. It compares the tree with itself
# before and after, not with HEAD, so that uncommitted work can be checked too.
set -euo pipefail
cd "$(dirname "$0")/.."

checksums() {
	git ls-files -z --cached --others --exclude-standard | while IFS= read -r -d '' file; do
		if [[ -f $file ]]; then printf '%s\0' "$file"; fi
	done | xargs -0 cksum | sort -k3
}

before=$(checksums)
go generate ./...
after=$(checksums)

if [[ $before != "$after" ]]; then
	echo "Generated code was stale. These files have now been regenerated; commit them:" >&2
	printf '%s\n' "$before" "$after" | sort | uniq -u | cut -d' ' -f3- | sort -u | sed 's/^/  /' >&2
	exit 1
fi
