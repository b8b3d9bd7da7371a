# Finds or installs what CI needs. Sourced by run.

install_programs() {
  local -A packages=([mvn]=maven [git]=git [curl]=curl [redis-server]=redis-server [chromium]=chromium [chromedriver]=chromium-driver
    [prometheus]=prometheus [promtool]=prometheus [pg_ctlcluster]=postgresql)
  local program missing=()
  for program in "${!packages[@]}"; do
    command -v "$program" >/dev/null || missing+=("${packages[$program]}")
  done
  ((${#missing[@]})) || return 0

  ((EUID == 0)) || fail "Install these packages, or run this as root on Debian: ${missing[*]}"
  step "Installing ${missing[*]}"
  apt-get update
  DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends "${missing[@]}"
}

# Prints the home of a JDK of this major version: JAVA_HOME, one of the system's, or else one from conda-forge.
jdk_home() {
  local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/concurrency-limiter/jdk-$1 home
  for home in "${JAVA_HOME:-}" /usr/lib/jvm/* "$prefix/lib/jvm"; do
    if [[ -x $home/bin/javac ]] && grep -qs "^JAVA_VERSION=\"$1[.\"-]" "$home/release"; then
      echo "$home"
      return
    fi
  done

  command -v micromamba >/dev/null || fail "There is no JDK $1. Install one, or install micromamba to have it fetched."
  micromamba create --yes --prefix "$prefix" --override-channels --channel conda-forge "openjdk=$1" >&2 ||
    fail "Could not install JDK $1."
  # Like Debian's own JDKs, it should trust the system's certificates.
  local system_certificates=/etc/ssl/certs/java/cacerts
  [[ ! -f $system_certificates ]] || ln -sf "$system_certificates" "$prefix/lib/jvm/lib/security/cacerts"
  echo "$prefix/lib/jvm"
}
