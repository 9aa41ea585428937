#!/bin/sh
# Usage, as root: vm-disk.sh ARCHITECTURE FOLDER TOOLKIT PACKAGE...
# Writes a virtual machine's disk, kernel and initrd to FOLDER.
set -eu

architecture=$1 folder=$2 toolkit=$3
shift 3
scratch=$(mktemp -d "$folder/scratch.XXXXXX")
trap 'rm -rf --one-file-system "$scratch"' EXIT
root=$scratch/root
sh "$(dirname "$0")/bootstrap.sh" "$architecture" "$root" "$@"

cp -R --preserve=mode "$toolkit" "$root/usr/local/cuda-13.0"
echo '/dev/vda / ext4 defaults,noinit_itable 0 0' > "$root/etc/fstab"
rm "$root/etc/hostname"

# The addresses of QEMU's user network.
echo 'nameserver 10.0.2.3' > "$root/etc/resolv.conf"
cat > "$root/etc/systemd/network/lab.network" <<END
[Match]
Type=ether
[Network]
Address=10.0.2.15/24
Gateway=10.0.2.2
END

# The second disk is a tar file with what differs from box to box.
cat > "$root/etc/systemd/system/furnish.service" <<END
[Unit]
Before=ssh.service
ConditionPathExists=!/home/spark
[Service]
Type=oneshot
StandardOutput=journal+console
ExecStart=tar --extract --no-same-owner --file=/dev/vdb --directory=/
ExecStart=sh /lab/furnish.sh
ExecStart=sync
[Install]
WantedBy=multi-user.target
END

units=$root/etc/systemd/system
ln -s ../furnish.service /usr/lib/systemd/system/systemd-networkd.service "$units/multi-user.target.wants/"
# No timer may take the dpkg lock or the CPU in the middle of a test.
rm -r "$units/timers.target.wants"

cp "$root"/boot/vmlinuz-* "$folder/kernel"
cp "$root"/boot/initrd.img-* "$folder/initrd"
mke2fs -q -t ext4 -N 500000 -d "$root" "$folder/disk.raw" 40G
chmod 644 "$folder/kernel" "$folder/initrd" "$folder/disk.raw"
