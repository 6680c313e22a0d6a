#!/bin/sh
# Enrols large photos by command and by upload while the daemon watches a camera.

# Stands in for what the rest of the system occupies.
dd if=/dev/zero of=/tmp/ballast bs=1M count=64 2>/dev/null
ip link set lo up
EDGED_RECOGNITION_PICTURE_CHECK=off EDGED_CAMERAS='[{source: /disk/smiling.jpg, fps: 1}]' edged run >events 2>log &
daemon=$!
until grep -qs msg=ready log; do kill -0 $daemon && sleep 1; done

edged enroll Ada phone.jpg
# shellcheck disable=SC2094 # The request stays open until the answer comes.
{
	printf 'POST /api/people?name=Ada HTTP/1.0\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nContent-Length: %s\r\n\r\n' \
		"$(edged token)" "$(wc -c <full-colour.jpg)"
	cat full-colour.jpg
	until [ -s answer ]; do sleep 1; done
} | nc 127.0.0.1 8420 >>answer
grep "200 OK" answer
edged people list | grep '2 photos'
until grep 'known Ada' events; do kill -0 $daemon && sleep 1; done

wc -c phone.jpg full-colour.jpg
grep MemTotal /proc/meminfo
grep VmHWM /proc/$daemon/status
grep -x 'oom_kill 0' /proc/vmstat
kill $daemon
wait $daemon
