# shellcheck shell=bash
# What making a release and fetching one must agree on. It runs on bash 3.2.

checkout=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)

# macOS has only shasum.
if command -v sha256sum >/dev/null; then
  sha256=(sha256sum --text)
else
  sha256=(shasum --algorithm 256)
fi

digest_of_input() {
  "${sha256[@]}" | cut -d ' ' -f 1
}

# Two checkouts with the same digest build a program that checks plans alike.
digest_of_sources() (
  cd "$checkout" || exit
  find src rules build.rs Cargo.toml Cargo.lock -type f -print0 |
    LC_ALL=C sort -z |
    xargs -0 "${sha256[@]}" |
    digest_of_input
)

release_tag() {
  sed -n 's/^version = "\(.*\)"/v\1/p' "$checkout/Cargo.toml"
}

# A system that no release is built for gets a name that no release has.
this_target() {
  local system
  system=$(uname -s)-$(uname -m)
  case $system in
    Linux-x86_64) echo x86_64-unknown-linux-musl ;;
    Linux-aarch64) echo aarch64-unknown-linux-musl ;;
    Darwin-x86_64) echo x86_64-apple-darwin ;;
    Darwin-arm64) echo aarch64-apple-darwin ;;
    MINGW*-x86_64 | MSYS*-x86_64) echo x86_64-pc-windows-msvc ;;
    *) echo "$system" ;;
  esac
}

program_name() {
  case $1 in
    *windows*) echo plancheck.exe ;;
    *) echo plancheck ;;
  esac
}
