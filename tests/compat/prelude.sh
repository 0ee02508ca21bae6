# shellcheck shell=bash
# Read before each case.

prepare() {
  :
}

free_port() {
  /usr/bin/python3 - <<'END'
import socket
print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])
END
}
