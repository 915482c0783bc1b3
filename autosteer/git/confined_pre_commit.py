"""Letting a confined pre-commit hook stage and stash, as lint-staged and pre-commit do.

The hook sees a scratch repository in the place of its checkout's git dir, which borrows the real
one's objects. It may have written that repository's config, so no unconfined git opens it
afterwards: what it has staged comes out of the sandbox as a pack, and all else is dropped.
"""

SCRIPT = r"""set -e
git() { "$AUTOSTEER_GIT" -c core.hooksPath=/dev/null "$@"; }
inside() {
  eval "$AUTOSTEER_WRAPPER"' --bind "$scratch" "$own" --ro-bind-try "$own/modules" "$own/modules" \
    --setenv GIT_INDEX_FILE "$own/index" -- "$@"'
}
own=$(git rev-parse --absolute-git-dir)
common=$(git rev-parse --path-format=absolute --git-common-dir)
before=$(git write-tree)
# Beside the private folder, where nothing confined can reach it while we fill it.
scratch=$(mktemp -d "${AUTOSTEER_PRIVATE%/*}/git-XXXXXX")
finish() {
  if [ -e "$scratch/refs/stash" ]; then
    echo "The hook has left a stash. To get it back, run this in the worktree:"
    echo "git fetch '$scratch' refs/stash && git stash apply FETCH_HEAD"
  else
    rm -rf "$scratch" || :
  fi
}
trap finish EXIT
trap 'exit 143' TERM

for file in "$own"/*; do
  case ${file##*/} in
    commondir | gitdir | logs | modules | refs | reftable | *.lock) ;;
    *) cp -RPp "$file" "$scratch" ;;
  esac
done
mkdir -p "$scratch/refs" "$scratch/info" "$scratch/objects/info"
for name in hooks lfs shallow info/attributes info/exclude; do
  [ -e "$scratch/$name" ] || [ ! -e "$common/$name" ] || ln -s "$common/$name" "$scratch/$name"
done
cp -p "$(git rev-parse --git-path index)" "$scratch/index"
printf '%s\n' "$common/objects" > "$scratch/objects/info/alternates"
git for-each-ref --format='%(objectname) %(refname)' refs/heads refs/remotes refs/tags \
  > "$scratch/packed-refs"
{ git symbolic-ref -q HEAD > /dev/null && echo "ref: $(git symbolic-ref HEAD)" ||
  git rev-parse HEAD; } > "$scratch/HEAD"
cp "$common/config" "$scratch/config"
git config --file "$scratch/config" --unset extensions.refStorage || :
git config --file "$scratch/config" --unset core.worktree || :
git config --file "$scratch/config" core.bare false

inside /bin/sh -c '"$0"' "$1"

after=$(inside "$AUTOSTEER_GIT" write-tree)
case $after in "$before") exit ;; "" | *[!0-9a-f]*) exit 1 ;; esac
printf '%s\n' "$after" "^$before" | inside "$AUTOSTEER_GIT" pack-objects -q --revs --stdout |
  git unpack-objects -q --strict
git rev-list --quiet --objects "$after" "^$before"
git read-tree -i -m "$before" "$after"
"""
