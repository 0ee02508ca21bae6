# shellcheck shell=bash
packages=(default-jdk-headless)
counted='libjvm'
parts=(G1 Serial Z)

prepare() {
  javac -d . "$PROGRAMS/Machine.java"
}

run() {
  java "-XX:+Use$1GC" -Xmx256m Machine
}
