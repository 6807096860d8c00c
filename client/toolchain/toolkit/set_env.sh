# shellcheck shell=bash
# Source this, from bash or zsh, where a project expects the toolkit's script of the same name.
ASCEND_HOME_PATH=$(dirname "$(realpath "${BASH_SOURCE[0]:-$0}")")
export ASCEND_HOME_PATH
# shellcheck source=/dev/null
. "$ASCEND_HOME_PATH/settings.sh"
