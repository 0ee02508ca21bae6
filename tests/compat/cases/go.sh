# shellcheck shell=bash
packages=(golang-go)
counted='goroutines'

prepare() {
  GOCACHE=$SOURCE_DIR/build/compat/go-cache go build "$PROGRAMS/goroutines.go"
}

run() {
  GOMAXPROCS=4 ./goroutines
  gofmt <"$PROGRAMS/goroutines.go" | cksum
}
