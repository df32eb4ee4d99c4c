# Prints each cell that a merge took wholly from main although the other side had changed it.
cd service
git log --merges --format='%H %P' | while read -r merge ours theirs; do
  changed=$(git diff-tree -r --name-only --no-commit-id "$theirs" -- src/relay/cells)
  [ "$(wc -w <<<"$changed")" = 1 ] || continue
  git diff --quiet "$ours" "$merge" -- "$changed" || continue
  echo "lost $merge $changed $(git log -1 --format=%B "$theirs" | grep -o 'CR-[0-9]*')"
done
