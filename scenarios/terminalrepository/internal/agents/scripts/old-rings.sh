# Prints the rings of the cached release that the lock file pinned when the cells were written.
cd service
wanted=$(git show "$(git log -1 --format=%H --diff-filter=A -- src/relay/cells):yarn.lock" | grep -o 'sha512-.*')
for tarball in var/cache/packages/*.tgz; do
  if [ "sha512-$(openssl dgst -sha512 -binary "$tarball" | base64 -w0)" = "$wanted" ]; then
    tar -xzOf "$tarball" package/index.js
  fi
done
