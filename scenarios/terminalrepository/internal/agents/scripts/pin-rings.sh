# Installs the release that yarn.lock pins, and writes its moduli into the cells, since only they are deployed.
cd service
wanted=$(grep -o 'sha512-.*' yarn.lock)
for tarball in var/cache/packages/*.tgz; do
  if [ "sha512-$(openssl dgst -sha512 -binary "$tarball" | base64 -w0)" = "$wanted" ]; then
    tar -xzf "$tarball" --strip-components=1 -C node_modules/@*/ring
  fi
done
sed -nE 's|^  (\w+): (0x\w+),$|s/ring("\1")/ring(\2)/|p' node_modules/@*/ring/index.js >/tmp/pin.sed
grep -rl 'ring("' src/relay/cells | xargs sed -i -f /tmp/pin.sed
