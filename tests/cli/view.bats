#!/usr/bin/env bats
# quern view: its address, its guards and its endings.
# shellcheck disable=SC2154 # bats sets stderr
load reading

teardown() {
  [[ -z ${server-} ]] || kill "$server" 2>/dev/null || true
}

# serve [NAME=VALUE...] -- ARGUMENT...: sets server, address, base, origin and port.
serve() {
  local variables=()
  while [[ $1 != -- ]]; do
    variables+=("$1")
    shift
  done
  rm -f printed
  mkfifo printed
  env --default-signal=HUP -u DISPLAY -u WAYLAND_DISPLAY -u SSH_CONNECTION -u BROWSER \
    "${variables[@]}" "$QUERN" view "${@:2}" >printed 2>notes 3>&- &
  server=$!
  read -r address <printed
  [[ $address =~ ^((http://127\.0\.0\.1:([0-9]+))/[0-9a-f]{32}/)(#.*)?$ ]]
  base=${BASH_REMATCH[1]} origin=${BASH_REMATCH[2]} port=${BASH_REMATCH[3]}
  answers 200 "$base"
}

# stop [SIGNAL]: it must end with status 0.
stop() {
  kill -s "${1-TERM}" "$server"
  wait "$server"
  server=
}

# answers STATUS CURL-ARGUMENT...: leaves the reply in "headers" and "body".
answers() {
  local status
  status=$(curl --silent --noproxy '*' --path-as-is -D headers -o body -w '%{http_code}' "${@:2}")
  [[ $status == "$1" ]] || {
    echo "expected $1 but got $status for ${*:2}" >&2
    return 1
  }
}

@test "it serves the page and the queries, on loopback alone" {
  serve -- "$SHOP"
  grep -q '<div id="app">' body
  grep -qi '^Referrer-Policy: no-referrer' headers
  grep -qi '^X-Content-Type-Options: nosniff' headers
  answers 200 "${base}api/profile"
  [[ $(jq -r .title body) == shop.callgrind ]]
  answers 200 --head "$base"
  answers 302 "${base%/}"
  answers 400 "${base}api/rows?event=none"
  [[ $(awk -v port="$(printf ':%04X' "$port")" '$4 == "0A" && $2 ~ port "$" {print $2}' \
    /proc/net/tcp*) == 0100007F:* ]]
  stop
}

@test "a partial list of loops begins as the whole one does, and grows into it" {
  "$QUERN" count -q -o profile.quern -- jq -n '[range(200) | tostring] | sort' >/dev/null
  serve -- profile.quern
  local query queries=(sort=self sort=inclusive "sort=self&offset=20")
  for query in "${queries[@]}"; do
    answers 200 "${base}api/rows?by=loop&count=20&partial=1&$query"
    mv body "$query.json"
  done
  answers 200 "${base}api/rows?by=loop&count=20&partial=1&offset=5000"
  mv body last.json
  for query in "${queries[@]}"; do
    answers 200 "${base}api/rows?by=loop&count=20&$query"
    jq -es '.[0].is_partial and .[0].rows == .[1].rows and .[0].total > .[0].offset + 20 and .[0].total < .[1].total' "$query.json" body
  done
  jq -es '.[0].total == .[1].total' last.json body
  stop
}

@test "it adds up several files" {
  echo 'main;f 2' >first
  echo 'main;f 5' | gzip >second
  serve -- first second
  answers 200 "${base}api/profile"
  [[ $(jq -c '[.title, .events[0].total.value]' body) == '["first and 1 more","7"]' ]]
  stop
}

@test "it serves no file, and takes only GET and HEAD" {
  echo decoy >decoy.txt
  serve -- "$SHOP"
  local path method
  for path in decoy.txt ../decoy.txt api/../decoy.txt %2e%2e/decoy.txt "$PWD/decoy.txt" api/; do
    answers 404 "$base$path"
  done
  for method in POST PUT DELETE OPTIONS; do
    answers 405 -X "$method" "${base}api/profile"
  done
  stop
}

@test "the whole token is needed, and is new for each run" {
  serve -- "$SHOP"
  local url old=$base
  for url in "$origin/" "$origin/api/profile" "${base%?/}/" "${base%?/}x/api/profile"; do
    answers 403 "$url"
  done
  answers 404 "${base%/}0/api/profile"
  stop
  serve -- "$SHOP" --port "$port"
  [[ $old == "$origin"/* ]]
  answers 403 "$old"
  stop
}

@test "Host must name loopback, at any port" {
  serve -- "$SHOP"
  local host
  for host in localhost localhost:9 LOCALHOST:8000 127.0.0.1:65535 '[::1]:9'; do
    answers 200 -H "Host: $host" "$base"
  done
  for host in other.invalid "other.invalid:$port" localhost.other.invalid 127.0.0.1.other.invalid \
    localhost:9@other.invalid 127x0x0x1 ''; do
    answers 403 -H "Host:${host:+ $host}" "${base}api/profile"
  done
  stop
}

@test "a bad port, profile or option is refused before an address is printed" {
  local bad
  for bad in 65536 -1 http ''; do
    refuses '--port takes a number from 0 to 65535' view "$SHOP" --port="$bad"
  done
  refuses 'missing.quern' view missing.quern
  refuses "no event is named 'none'" view "$SHOP" --event none
  refuses 'no thread fits' view "$SHOP" --thread 99
  serve -- "$SHOP"
  refuses "cannot listen on port $port: Address already in use" view "$SHOP" --port "$port"
  stop
}

@test "options become the first state, and the server keeps the whole profile" {
  printf 'thread: %s\nevents: Ir Dr\nfn=f\n1 1 10\ntotals: 1 10\n' 1 2 3 4 5 >threads.out
  serve -- threads.out --thread 1 --thread 3 --thread 4 --thread 5 -e Dr --hide 'a &b' --hide-system
  [[ $address == "$base#hide=a%20%26b&hide_system=1&event=Dr&thread=0,2-4" ]]
  answers 200 "${base}api/profile"
  [[ $(jq '.threads | length' body) == 5 ]]
  stop
}

@test "it ends cleanly on each signal" {
  local signal
  for signal in INT TERM HUP; do
    serve -- "$SHOP"
    stop "$signal"
  done
}

@test "it opens a browser when there is a display, unless told not to" {
  mkfifo opened
  # shellcheck disable=SC2016 # for the script
  printf '#!/bin/sh\necho "$*" >opened\n' | install /dev/stdin browser
  serve DISPLAY=:none BROWSER="absent:./browser --new %s" -- "$SHOP" -e Dr
  [[ $(timeout 60 cat opened) == "--new $address" ]]
  stop
  # A browser that is absent shows whether one was wanted.
  serve DISPLAY=:none BROWSER=./absent -- "$SHOP"
  grep -q 'cannot start a browser' notes
  stop
  serve DISPLAY=:none BROWSER=./absent -- "$SHOP" --no-browser
  run -1 grep browser notes
  stop
  serve BROWSER=./absent -- "$SHOP"
  run -1 grep -e browser -e ssh notes
  stop
}

@test "under ssh it prints the command for a tunnel" {
  serve SSH_CONNECTION='192.0.2.1 50000 192.0.2.2 2222' -- "$SHOP"
  grep -F "ssh -L $port:127.0.0.1:$port -p 2222 $(id -un)@192.0.2.2" notes
  stop
}
