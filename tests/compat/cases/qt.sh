# shellcheck shell=bash
packages=(g++ pkg-config qtbase5-dev fonts-dejavu-core)
counted='libQt5Widgets'

prepare() {
  local flags
  read -ra flags < <(pkg-config --cflags --libs Qt5Widgets)
  g++ -O1 -g -fPIC "$PROGRAMS/widgets.cpp" -o widgets "${flags[@]}"
  mkdir -m 700 runtime
}

run() {
  QT_QPA_PLATFORM=offscreen XDG_RUNTIME_DIR=$PWD/runtime ./widgets
}
