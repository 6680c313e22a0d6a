#!/bin/sh
# Prints NOTICE and then the licence of each module in the program, which binary copies must carry.
set -eu

show() {
	for file; do
		[ -f "$file" ] || continue
		printf '\n======== %s: %s\n\n' "$module" "${file##*/}"
		cat "$file"
	done
}

cat NOTICE
module=edged
show LICENSE
modules=$(go list -deps -tags nodynamic -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/edged)
echo "$modules" | sort -u | while read -r module dir; do
	show "$dir"/LICENSE* "$dir"/COPYING* "$dir"/NOTICE* "$dir"/edl-v10 "$dir"/lib/LICENSE* "$dir"/font/gofont/ttfs/README
done
