#!/bin/sh
# Usage, as root: bootstrap.sh ARCHITECTURE TARGET PACKAGE...
# Makes a Debian 13 root file system: a tar file or a folder, by the name of TARGET.
set -eu

if [ "$1" = --add ]; then
    # mmdebstrap's hook. The host's dpkg unpacks, so that only the packages' own scripts need emulation.
    root=$2
    shift 2
    APT_CONFIG=$MMDEBSTRAP_APT_CONFIG apt-get -qq install --download-only "$@"
    dpkg --root="$root" --force-architecture,depends,unsafe-io --no-triggers --log=/dev/null \
        --path-exclude='/usr/share/doc/*' --path-exclude='/usr/share/man/*' --path-exclude='/usr/share/locale/*' \
        --unpack "$root"/var/cache/apt/archives/*.deb
    exec chroot "$root" dpkg --configure --pending
fi

architecture=$1 target=$2
shift 2
export QEMU_CPU=cortex-a72 LAB_BOOTSTRAP="$0" LAB_PACKAGES="$*"
# shellcheck disable=SC2016  # mmdebstrap expands the hook.
exec unshare --mount --propagation private mmdebstrap --mode=root --variant=essential --skip=check/qemu \
    --architectures="$architecture" --dpkgopt=force-unsafe-io \
    --dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/man/*' \
    --customize-hook='sh "$LAB_BOOTSTRAP" --add "$1" $LAB_PACKAGES' \
    trixie "$target"
