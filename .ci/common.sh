# Sourced by the scripts beside it, from the project's root.

# A heading, with the minutes and seconds since the script began.
step() {
  printf '\n=== %d:%02d %s\n' $((SECONDS / 60)) $((SECONDS % 60)) "$1"
}

fail() {
  echo "$1" >&2
  exit 1
}

maven() {
  mvn --batch-mode --no-transfer-progress "$@"
}

# The first value, since a profile further down may give another.
pom_property() {
  sed -n "/<$1>/ { s|.*<$1>\(.*\)</$1>.*|\1|p; q }" pom.xml
}

# Copies the work tree, less what Git ignores, into a new folder.
copy_sources() {
  mkdir "$1"
  git ls-files -z --cached --others --exclude-standard | tar --null --ignore-failed-read -T - -cf - | tar -xmf - -C "$1"
}
