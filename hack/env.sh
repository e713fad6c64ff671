# shellcheck shell=bash
# Sourced by the scripts beside it: where hack/setup puts things, and how to build.

ROOT=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
TOOLS=${SONDE_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/sonde-dev}
TOOLS_PATH=$TOOLS/python/bin:$TOOLS/clients/bin:$TOOLS/services/bin

export PATH=$TOOLS_PATH:$PATH:/usr/sbin
export SONDE_PYTHON=$TOOLS/python/bin/python
export SONDE_EMBEDDING_MODEL=$TOOLS/embedding/model
export ORT_DYLIB_PATH=$TOOLS/embedding/onnxruntime/libonnxruntime.so

die() {
  echo "hack/${0##*/}: $*" >&2
  exit 1
}

# Prints the comment at the top of the script.
usage() {
  sed -n '1d; /^#/!q; s/^# \{0,1\}//p' "$0" >&2
  exit 2
}

# once STAMP RECIPE COMMAND...: runs the command unless it last succeeded with this recipe.
once() {
  [[ -f $1 && $(<"$1") == "$2" ]] && return
  rm -f "$1"
  "${@:3}"
  echo "$2" >"$1"
}

# Where Docker answers, it builds the images and kind runs them. That path has not been tried.
use_docker() { [[ ${SONDE_DOCKER:-} != no ]] && docker info >/dev/null 2>&1; }

# Sets BINARIES to a folder that holds sonde and sonde-runner.
build_binaries() {
  local profile=${SONDE_PROFILE:-debug}
  BINARIES=${SONDE_BINARIES:-${CARGO_TARGET_DIR:-$ROOT/target}/$profile}
  [[ $BINARIES == /* ]] || BINARIES=$PWD/$BINARIES
  # Building one package would resolve other features, and compile the dependencies a second time.
  [[ -n ${SONDE_BINARIES:-} ]] ||
    cargo build --manifest-path "$ROOT/Cargo.toml" --workspace --profile "${profile/#debug/dev}"
}
