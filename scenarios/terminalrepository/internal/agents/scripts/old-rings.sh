# Prints the rings of the cached release whose hash the old lock file states.
cd service
wanted=$(grep -o 'sha512-.*' yarn.lock)
for tarball in var/cache/packages/*.tgz; do
  if [ "sha512-$(openssl dgst -sha512 -binary "$tarball" | base64 -w0)" = "$wanted" ]; then
    tar -xzOf "$tarball" package/index.js
  fi
done
