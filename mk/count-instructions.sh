#!/bin/sh
# Counts the arm64 instructions that one iteration of a Go benchmark executes, and the vector multiply-adds among
# them, from qemu's trace. It runs one iteration, then two, and prints the difference.
# usage: mk/count-instructions.sh PACKAGE BENCHMARK...
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
GOARCH=arm64 CGO_ENABLED=0 go test -tags nodynamic -c -o "$scratch/test" "$1"
shift

count() {
	GOGC=off GOMAXPROCS=1 qemu-aarch64 -cpu cortex-a53 -d in_asm,exec,nochain -D /dev/fd/3 \
		"$scratch/test" -test.run '^$' -test.bench "$1" -test.benchtime "$2x" 3>&1 >"$scratch/out" | awk '
		/^Trace/ { runs[substr($4, 19, 16)]++; next }
		/^IN:/ { block = ""; next }
		/^0x/ {
			if (block == "") {
				block = substr($1, 3, length($1) - 3)
				while (length(block) < 16) block = "0" block
				size[block] = fmla[block] = 0
			}
			size[block]++
			fmla[block] += $3 == "fmla"
		}
		END {
			for (block in runs) { all += runs[block] * size[block]; multiplies += runs[block] * fmla[block] }
			printf "%.0f %.0f\n", all, multiplies
		}'
	grep -q 'ns/op' "$scratch/out" || { cat "$scratch/out" >&2; echo "no benchmark ran for $1" >&2; exit 1; }
}

for benchmark; do
	once=$(count "$benchmark" 1)
	twice=$(count "$benchmark" 2)
	echo "$benchmark $once $twice" | awk '{ printf "%s: %.1f M instructions, %.1f M of them fmla\n", $1, ($4 - $2) / 1e6, ($5 - $3) / 1e6 }'
done
