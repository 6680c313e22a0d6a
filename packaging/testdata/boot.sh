#!/bin/sh
# Makes the unpacked Debian on /disk bootable, and starts its systemd with owner.sh as the only job.
set -e
cp -r /proof /disk/proof
chmod 700 /disk/proof/front.jpg
cp /disk/usr/share/base-passwd/passwd.master /disk/etc/passwd
cp /disk/usr/share/base-passwd/group.master /disk/etc/group
echo 0123456789abcdef0123456789abcdef >/disk/etc/machine-id
touch /disk/var/lib/dpkg/status
cat >/disk/etc/systemd/system/owner.service <<UNIT
[Unit]
SuccessAction=poweroff-force
FailureAction=poweroff-force
[Service]
ExecStart=/bin/sh -c '/proof/owner.sh; echo script-exit-status=\$\$?'
StandardOutput=tty
UNIT
exec switch_root /disk /lib/systemd/systemd --unit=owner.service --show-status=no
