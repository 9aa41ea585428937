#!/bin/sh
# As root in a new box: makes it look like a Spark. Its settings are the files beside it.
set -eu
cd "$(dirname "$0")"

useradd --create-home --shell /bin/bash --password '*' spark
if [ -s sudo_password ]; then
    echo "spark:$(cat sudo_password)" | chpasswd
    echo 'spark ALL=(ALL:ALL) ALL' > /etc/sudoers.d/spark
else
    echo 'spark ALL=(ALL:ALL) NOPASSWD: ALL' > /etc/sudoers.d/spark
fi
install -m 644 key.pub /etc/ssh/lab_authorized_keys
printf '%s\n' 'AuthorizedKeysFile /etc/ssh/lab_authorized_keys' 'AllowUsers spark root' 'PasswordAuthentication no' \
    > /etc/ssh/sshd_config.d/lab.conf

# The host may be behind a private CA. The second copy keeps it trusted after update-ca-certificates.
install -m 644 ca-certificates.crt /etc/ssl/certs/ca-certificates.crt
install -m 644 ca-certificates.crt /usr/local/share/ca-certificates/lab-host.crt

# Package descriptions are 40% of what `apt-get update` reads.
echo 'Acquire::Languages "none";' > /etc/apt/apt.conf.d/lab

install -m 755 nvidia-smi /usr/bin/nvidia-smi
install -m 644 gpus /etc/lab-gpus

if [ -d /usr/local/cuda-13.0 ]; then
    ln -s /usr/local/cuda-13.0 /etc/alternatives/cuda
    ln -s /etc/alternatives/cuda /usr/local/cuda
    # As on a Spark, only a login shell finds nvcc.
    echo "export PATH=/usr/local/cuda/bin:\$PATH" > /etc/profile.d/nv_paths.sh
fi

if [ -d /opt/bazel ]; then
    install -m 755 bazel /usr/local/bin/bazel
    echo /opt/bazel/helper-libraries > /etc/ld.so.conf.d/bazel.conf
    ldconfig
fi

if [ -n "${QEMU_CPU:-}" ]; then
    echo "QEMU_CPU=$QEMU_CPU" >> /etc/environment
    echo 'Defaults env_keep += QEMU_CPU' > /etc/sudoers.d/qemu
fi
