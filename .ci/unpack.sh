# shellcheck shell=bash
# Unpacks Debian's packages of any release and architecture into a folder, from the machine's own
# mirror. Nothing is installed, and the system's apt configuration is left alone.

is_amd64_debian() { [[ -f /etc/debian_version && $(uname -m) == x86_64 ]]; }

this_release() { sed -n 's/^VERSION_CODENAME=//p' /etc/os-release; }

# Usage: start_download FOLDER RELEASE ARCHITECTURE. The functions below then work on that download.
start_download() {
  local mirror
  download=$1.download
  rm -rf "$download" "$1"
  mkdir -p "$download"/{lists/partial,cache/archives/partial,parts} "$1"
  # shellcheck disable=SC2016 # apt expands these
  mirror=$(apt-get indextargets --no-release-info --format '$(RELEASE) $(REPO_URI)' |
    awk -v release="$(this_release)" '$1 == release && !found++ { print $2 }')
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $2 main" >"$download/sources.list"
  private_apt=("-oDir::Etc::SourceList=$download/sources.list" "-oDir::Etc::SourceParts=$download/parts"
    "-oDir::State::Lists=$download/lists" "-oDir::Cache=$download/cache" -oDir::State::status=/dev/null
    "-oAPT::Architecture=$3" "-oAPT::Architectures=$3" -oDebug::NoLocking=true -oAcquire::Retries=3)
  logged "$download/log" apt-get "${private_apt[@]}" update
}

dependencies_of() { apt-cache "${private_apt[@]}" depends "$@" | awk '$1 == "Depends:" { print $2 }' | sort -u; }

download_alone() { (cd "$download/cache/archives" && logged "$download/log" apt-get "${private_apt[@]}" download "$@"); }

# Also takes the shared libraries that the packages need, but not the programs and headers.
download_with_libraries() {
  local libraries
  mapfile -t libraries < <(dependencies_of "$@" | grep -E '^(lib|zlib)' | grep -v -e '-dev$')
  logged "$download/log" apt-get "${private_apt[@]}" install -y --download-only --no-install-recommends "${libraries[@]}"
  download_alone "$@"
}

# Usage: unpack_download FOLDER
unpack_download() {
  local package
  for package in "$download"/cache/archives/*.deb; do dpkg -x "$package" "$1"; done
  rm -rf "$download"
}
