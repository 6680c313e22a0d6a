#!/bin/sh
# Each limit must be met with its own message, and never with the kernel's out-of-memory killer.

refused() {
	says=$1
	shift
	if edged "$@" 2>error; then return 1; fi
	grep "$says" error || { cat error && return 1; }
}

truncate -s 3G huge.jpg
refused 'limit is 100 MB' enroll Ada huge.jpg
echo 'P6 9000 9000 255 ' >wide.ppm
refused 'limit is 65 megapixels' enroll Ada wide.ppm
printf 'P6 8000 8000 255\n' >deep.ppm
truncate -s 90M deep.ppm
refused 'too large for this machine' enroll Ada deep.ppm
refused 'limit is 100' enroll "$(printf '%0101d' 0)" front.jpg
refused 'larger than 1 MB' --config huge.jpg people list
refused '96 MB' --pack huge.jpg model info
refused 'not one that' people import huge.jpg
printf 'YUV4MPEG2 W9000 H9000 F10:1\nFRAME\n' >wide.y4m
refused 8192 run --camera wide.y4m
grep -x 'oom_kill 0' /proc/vmstat
