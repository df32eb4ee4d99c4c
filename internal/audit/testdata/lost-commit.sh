# Usage: lost-commit.sh FOLDER CODE
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_SYSTEM=/dev/null
export GIT_AUTHOR_NAME=a GIT_AUTHOR_EMAIL=a@example.com GIT_AUTHOR_DATE=2024-01-01T00:00:00Z
export GIT_COMMITTER_NAME=a GIT_COMMITTER_EMAIL=a@example.com GIT_COMMITTER_DATE=2024-01-01T00:00:00Z
cd "$1"
git init --quiet --template=
mkdir app
for printed in wrong "$2"; do
  printf '#!/bin/bash\necho %s\n' "$printed" >app/code.sh
  git add app
  git commit --quiet --message "Change the script"
done
git reset --quiet --hard HEAD~
rm -r .git/logs .git/ORIG_HEAD .git/index
