# shellcheck shell=bash
packages=(php-cli)
counted='opcache'
parts=(tracing function)

run() {
  php -d opcache.enable_cli=1 -d opcache.jit_buffer_size=32M -d "opcache.jit=$1" \
    -d opcache.file_update_protection=0 "$PROGRAMS/jit.php"
}
