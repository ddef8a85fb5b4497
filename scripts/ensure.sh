#!/usr/bin/env bash
# Installs those of the named tools that are missing, with apt or Homebrew.
# Usage: scripts/ensure.sh postgres pgbouncer redis nginx cc node chromium webkit promtool make
set -euo pipefail

have() { command -v "$1" >/dev/null 2>&1; }

# Debian and Homebrew both keep the Postgres server off the PATH.
have_postgres() {
	have initdb && return
	local initdb
	for initdb in /usr/lib/postgresql/*/bin/initdb /usr/pgsql-*/bin/initdb \
		/{opt/homebrew,usr/local,home/linuxbrew/.linuxbrew}/opt/postgresql*/bin/initdb; do
		[[ -x $initdb ]] && return
	done
	return 1
}

# The race detector links through cgo everywhere but on macOS.
have_cc() { [[ $(uname -s) == Darwin ]] || have "$(go env CC)"; }

have_chromium() {
	[[ -n ${CHROMIUM:-} || -d "/Applications/Google Chrome.app" ]] || have chromium || have chromium-browser || have google-chrome
}

# WebKitGTK's driver runs on Linux only, and its test is skipped elsewhere.
have_webkit() { [[ $(uname -s) != Linux ]] || { have WebKitWebDriver && have Xvfb; }; }

missing=() debs=() formulae=()
want() {
	missing+=("$1")
	formulae+=("$2")
	debs+=("${@:3}")
}

for tool in "$@"; do
	case $tool in
	postgres) have_postgres || want Postgres postgresql@17 postgresql ;;
	pgbouncer) have pgbouncer || have /usr/sbin/pgbouncer || want PgBouncer pgbouncer pgbouncer ;;
	redis) have redis-server || want Redis redis redis-server ;;
	nginx) have nginx || have /usr/sbin/nginx || want nginx nginx nginx ;;
	cc) have_cc || want "a C compiler" gcc gcc libc6-dev ;;
	node) { have node && have npm; } || want Node.js node nodejs npm ;;
	chromium) have_chromium || want Chromium google-chrome chromium ;;
	webkit) have_webkit || want "WebKit's driver" webkitgtk webkit2gtk-driver xvfb ;;
	promtool) have promtool || want promtool prometheus prometheus ;;
	make) have make || want make make make ;;
	*)
		echo "$0: unknown tool '$tool'; choose from postgres, pgbouncer, redis, nginx, cc, node, chromium, webkit, promtool and make" >&2
		exit 2
		;;
	esac
done
((${#missing[@]})) || exit 0

printf -v names '%s, ' "${missing[@]}"
names=${names%, }

if have apt-get; then
	apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
	if (($(id -u) != 0)); then
		if ! have sudo; then
			echo "Missing: $names. As root, run: apt-get install ${debs[*]}" >&2
			exit 1
		fi
		apt=(sudo "${apt[@]}")
	fi
	echo "Missing: $names. Installing with apt: ${debs[*]}"
	"${apt[@]}" update
	"${apt[@]}" install -y --no-install-recommends "${debs[@]}"
elif have brew; then
	echo "Missing: $names. Installing with Homebrew: ${formulae[*]}"
	brew install "${formulae[@]}"
else
	echo "Missing: $names. There is neither apt nor Homebrew here, so install them and try again." >&2
	exit 1
fi
