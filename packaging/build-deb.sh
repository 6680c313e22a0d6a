#!/bin/bash
# Usage, from the repository's root: build-deb.sh BINARY NETWORKS_FOLDER VERSION DEBIAN_ARCH OUTPUT
set -euo pipefail
binary=$1 networks=$2 version=$3 arch=$4 output=$5

umask 022
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
chmod 755 "$root"

install -Dm755 "$binary" "$root/usr/bin/edged"
install -Dm644 -t "$root/usr/share/edged" "$networks"/*
install -Dm640 configs/edged.yaml "$root/etc/edged/edged.yaml"
install -Dm644 packaging/edged.service "$root/usr/lib/systemd/system/edged.service"
install -Dm644 packaging/edged.sysusers "$root/usr/lib/sysusers.d/edged.conf"
install -Dm644 packaging/edged.udev "$root/usr/lib/udev/rules.d/60-edged.rules"
install -Dm644 -t "$root/usr/share/doc/edged" docs/*.md
install -m644 bin/licences.txt "$root/usr/share/doc/edged/copyright"

size=$(du -sk --apparent-size "$root" | cut -f1)
install -Dm755 -t "$root/DEBIAN" packaging/debian/{postinst,prerm,postrm}
install -m644 packaging/debian/conffiles "$root/DEBIAN"
sed "s/@VERSION@/$version/; s/@ARCH@/$arch/; s/@SIZE@/$size/" packaging/debian/control >"$root/DEBIAN/control"
(cd "$root" && find usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)

# Weights barely compress, and gzip unpacks fastest on a Pi.
dpkg-deb --root-owner-group -Zgzip --build "$root" "$output"
