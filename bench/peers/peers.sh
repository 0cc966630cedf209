# shellcheck shell=sh
# Prints the command that runs a decoder. It reads a file named after it, or else stdin.
command_of() {
    case $1 in
    cat) echo cat ;;
    unmux) echo build/unmux ;;
    unmux-lines) echo build/unmux --lines ;;
    go-stdcopy) echo build/stdcopy ;;
    docker-py) echo "$PYTHON" bench/peers/docker_py.py ;;
    *) echo "node bench/peers/npm.js $1" ;;
    esac
}
