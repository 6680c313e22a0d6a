#!/bin/sh
# Installs those of the given Debian packages that are missing, and says which.
set -eu

if ! command -v dpkg-query >/dev/null; then
	echo "This is not Debian; the tests need the equivalents of: $*" >&2
	exit 0
fi

missing=
for package; do
	# Node.js often comes from elsewhere, and Debian's npm would then conflict with it.
	if [ "$package" = npm ] && command -v npm >/dev/null; then
		continue
	fi
	dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

echo "Installing the Debian packages that the tests need:$missing" >&2
as_root=
if [ "$(id -u)" -ne 0 ]; then
	if ! command -v sudo >/dev/null; then
		echo "There is no sudo here; as root, run: apt-get install$missing" >&2
		exit 1
	fi
	as_root=sudo
fi
$as_root apt-get update -qq
# shellcheck disable=SC2086 # one word for each package
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
