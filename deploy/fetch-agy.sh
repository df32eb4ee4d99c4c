# Usage: fetch-agy.sh VERSION SHA256 FOLDER
# Puts that release of the Antigravity CLI into the folder. With neither, the folder stays empty.
set -eu
version=$1 sha256=$2 out=$3
mkdir -p "$out"
[ -n "$version$sha256" ] || exit 0
if [ -z "$version" ] || [ -z "$sha256" ]; then
	echo "Set both AGY_VERSION and AGY_SHA256, or neither." >&2
	exit 1
fi

asset=agy_cli_linux_$(uname -m | sed 's/x86_64/x64/; s/aarch64/arm64/').tar.gz
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
curl --fail --silent --show-error --location --proto =https --output "$scratch/$asset" \
	"https://github.com/google-antigravity/antigravity-cli/releases/download/$version/$asset"
if ! echo "${sha256#sha256:}  $scratch/$asset" | sha256sum --check --status; then
	echo "$asset of $version does not have the digest in AGY_SHA256." >&2
	exit 1
fi
tar -xzf "$scratch/$asset" -C "$scratch"
install "$scratch/antigravity" "$out/agy"
