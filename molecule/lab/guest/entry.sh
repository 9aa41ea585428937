#!/bin/sh
# PID 1 of a container: sshd on a loopback port. While the shell waits, it reaps orphans.
set -eu

[ -d /home/spark ] || sh "$(dirname "$0")/furnish.sh"
mkdir -p /run/sshd
trap exit TERM
/usr/sbin/sshd -D -e -o "ListenAddress=127.0.0.1:$1" &
wait $!
