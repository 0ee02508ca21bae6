#!/usr/bin/env bash
# Usage: check.sh FOLDER. Tries the packages in FOLDER, and then a clone of this repository, each in a
# new minimal Debian. It needs root and a mirror, and takes about twenty minutes.
set -euo pipefail
source_folder=$(cd "$(dirname "$0")/../.." && pwd)
packages=$(realpath "$1")
base=$packages/debian root=$packages/root

# Its mounts end with it.
inside() {
  # shellcheck disable=SC2016 # the inner shell expands them
  unshare --mount --pid --fork sh -ec '
    mount --bind "$0" "$0"
    mount -t proc proc "$0/proc"
    mount --rbind /dev "$0/dev"
    mount --rbind /sys "$0/sys"
    exec chroot "$0" bash -euo pipefail -c "$1"' "$root" "$1"
}

start_afresh() {
  printf '\n==> %s\n' "$1"
  [[ -e $base/etc/debian_version && ! -e $base/debootstrap ]] ||
    debootstrap --variant=minbase bookworm "$base" >/dev/null
  rm -rf --one-file-system "$root"
  cp -a "$base" "$root"
  cp "$source_folder/tests/clean_system/use.sh" "$packages"/quern*.{deb,tar.gz} "$root/opt"
  inside 'useradd --create-home user; apt-get update -qq'
}

start_afresh "The Debian package, and the tarball beside its dependencies"
inside 'apt-get install -qq --yes --no-install-recommends /opt/quern*.deb >/dev/null
  su user -c "/opt/use.sh quern"
  dpkg --purge quern
  su user -c "cd; tar xf /opt/quern*.tar.gz; mv quern-* moved; /opt/use.sh ~/moved/bin/quern"'

start_afresh "A clone, with the README's two commands"
# A mirror of npm's may need a certificate that this machine was given.
cp /etc/ssl/certs/ca-certificates.crt "$root/opt/trusted.crt"
export NODE_EXTRA_CA_CERTS=/opt/trusted.crt
git clone --quiet --bare "$source_folder" "$root/opt/quern.git"
inside 'apt-get install -qq --yes --no-install-recommends git ca-certificates >/dev/null
  git clone --quiet file:///opt/quern.git /root/quern
  cd /root/quern
  ./dev demo </dev/null
  ./dev test
  cmake --install build --prefix /opt/first >/dev/null
  cd /
  mv /opt/first /opt/moved
  rm -rf /root/quern
  su user -c "/opt/use.sh /opt/moved/bin/quern"'
rm -rf --one-file-system "$root"
