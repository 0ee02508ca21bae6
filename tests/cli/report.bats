#!/usr/bin/env bats
# quern report. The figures are worked out from the sketch at the top of shop.callgrind.

load reading

COSTS='map([.name, .self.Ir, .inclusive.Ir])'

@test "functions come most costly first, with calls and inclusive cost" {
  expect '.functions | map([.name, .calls, .self.Ir, .inclusive.Ir])' \
    '[["compare",20,300,300],["qsort",1,200,500],["malloc",4,200,200],["depth",3,150,150],["Cart::add",5,100,250],["Cart::total",1,40,540],["main",0,10,1000]]' \
    report "$SHOP"
}

@test "JSON has the promised members, and every event in every cost" {
  expect '[(.events | map([.name, .total])), .findings, .warnings]' \
    '[[["Ir",1000],["Dr",129]],[],[]]' report "$SHOP"
  expect '.functions[4] | [.full_name, .file, .line, .object, .self, .estimated]' \
    '["Cart::add(int)","cart.cc",1,"/home/me/shop",{"Ir":100,"Dr":30},[]]' report "$SHOP"
}

@test "an object that is entered again from below counts each instruction once" {
  expect ".objects | $COSTS" '[["/home/me/shop",600,1000],["/usr/lib/libc.so.6",400,700]]' \
    report "$SHOP" --by object
}

@test "files, classes and lines" {
  expect ".files | $COSTS" \
    '[["cart.cc",440,790],["msort.c",200,500],["malloc.c",200,200],["shop.c",160,1000]]' \
    report --by file "$SHOP"
  expect ".classes | $COSTS" '[["(no class)",860,1000],["Cart",140,790]]' report "$SHOP" --by=class
  expect '.lines | map(select(.file == "shop.c" and .line < 5) | [.line, .self.Ir, .inclusive.Ir])' \
    '[[3,6,256],[2,4,4],[4,0,540]]' report "$SHOP" --by line
}

@test "sorting, thresholds, filters and the event" {
  local names='.functions | map(.name)'
  expect "$names" '["main","Cart::total"]' report "$SHOP" --sort inclusive --top 2
  expect "$names" '["compare","Cart::add"]' report "$SHOP" --sort calls --top 2
  expect "$names" '["qsort","malloc"]' report "$SHOP" --sort name --reverse --top 2
  expect "$names" '["compare","qsort","malloc"]' report "$SHOP" --threshold 20%
  expect "$names" '["Cart::add","Cart::total"]' report "$SHOP" --filter Cart
  expect "$names" '["malloc","main"]' report "$SHOP" --filter 'ma*'
  expect "$names" '["qsort","malloc"]' report "$SHOP" --filter libc.so
  expect "$names" '["depth"]' report "$SHOP" --event Dr --top 1
}

@test "callers and callees" {
  local calls='map([.name, .line, .calls, .inclusive.Ir])'
  expect ".callers | $calls" '[["Cart::add",3,3,150],["main",5,1,50]]' report "$SHOP" --callers malloc
  expect ".callees | $calls" '[["qsort",1,1,500]]' report "$SHOP" --callees total
  expect '.callers | map([.name, .calls, .recursive_calls, .inclusive.Ir])' \
    '[["main",1,0,150],["depth",2,2,0]]' report "$SHOP" --callers depth
}

@test "a hidden library's cost goes to its callers, less what it calls back" {
  local expected='[["compare",300,300],["Cart::add",250,250],["Cart::total",240,540],["depth",150,150],["main",60,1000]]'
  expect ".functions | $COSTS" "$expected" report "$SHOP" --hide libc
  expect ".functions | $COSTS" "$expected" report "$SHOP" --hide-system
  expect ".functions | $COSTS" "$expected" report "$SHOP" --hide malloc --hide 'q*'
  expect '.callers | map([.name, .calls])' '[["Cart::total",20]]' \
    report "$SHOP" --hide libc --callers compare
  expect '.warnings | length' 1 report "$SHOP" --hide libcrypto
}

@test "hidden code that two callers share with a callback is apportioned and marked" {
  printf '%s\n' 'events: Ir' fn=main '1 0' cfn=a 'calls=1 1' '1 75' cfn=b 'calls=1 1' '2 25' \
    fn=a cfn=sort 'calls=1 1' '1 75' fn=b cfn=sort 'calls=1 1' '1 25' \
    fn=sort '1 40' cfn=less 'calls=8 1' '1 60' fn=less '1 60' >shared.out
  expect '.functions | map([.name, .self.Ir, .inclusive.Ir, .estimated])' \
    '[["less",60,60,[]],["a",30,75,["self"]],["b",10,25,["self"]],["main",0,100,[]]]' \
    report shared.out --hide sort
  run -0 "$QUERN" report shared.out --hide sort
  [[ $output == *'~30 '*'~ marks an estimate'* ]]
}

@test "a cycle in another tool's graph is not counted twice" {
  # main -> even -> odd -> even -> odd, at 10 each
  printf '%s\n' 'events: Ir' fn=main '1 10' cfn=even 'calls=1 1' '1 40' \
    fn=even '1 20' cfn=odd 'calls=2 1' '1 40' fn=odd '1 20' cfn=even 'calls=1 1' '1 20' >cycle.out
  expect '.functions | map([.name, .inclusive.Ir, .estimated])' \
    '[["even",40,[]],["odd",40,["inclusive"]],["main",50,[]]]' report cycle.out
}

@test "a chain of 200,000 calls needs no deep stack" {
  awk 'BEGIN { n = 200000; print "events: Ir"
    for (i = 0; i < n; i++) {
      print "fn=f" i "\n1 1"
      if (i + 1 < n) print "cfn=f" i + 1 "\ncalls=1 1\n1 " n - i - 1
    } }' >chain.out
  expect ".functions | $COSTS" '[["f0",200000,200000]]' report chain.out --hide 'f*' --by class
}

@test "negative costs add up, and calls are null where there are no counts" {
  printf '%s\n' 'events: Memory' fn=main '1 100' cfn=release 'calls=1 1' '1 -30' \
    fn=release '1 -30' >memory.out
  expect '.functions | map([.name, .self.Memory, .inclusive.Memory])' \
    '[["main",100,70],["release",-30,-30]]' report memory.out
  printf '%s\n' 'cmd: x' 'events: Ir' fl=a.c fn=main '1 5' 'summary: 5' >flat.out
  expect '.functions[0].calls' null report flat.out
}

@test "threads and processes are told apart, and can be chosen" {
  printf '%s\n' 'pid: 7' 'cmd: /bin/parent x' 'part: 1' 'thread: 1' 'events: Ir' fn=main '1 10' \
    'pid: 7' 'cmd: /bin/parent x' 'part: 1' 'thread: 2' 'events: Ir' fn=work '1 30' \
    'pid: 8' 'cmd: child' 'part: 1' 'thread: 1' 'events: Ir' fn=main '1 200' >many.out
  expect '.threads | map([.process, .thread, .self.Ir])' '[[8,1,200],[7,2,30],[7,1,10]]' \
    report many.out --by thread
  expect '.events[0].total' 40 report many.out --process parent
  expect '.events[0].total' 210 report many.out --thread 1
  expect ".functions | $COSTS" '[["main",10,10]]' report many.out --thread 1 --process 7
  refuses '--by thread' report many.out --thread 3
}

@test "self and inclusive costs of a real run agree with callgrind_annotate" {
  gcc -O1 -g "$QUERN_SOURCE_DIR/examples/sorted_list_slow.c" -o list
  valgrind -q --tool=callgrind --callgrind-out-file=list.out ./list 300 >/dev/null
  "$QUERN" report list.out --json >report.json
  local kind name ours theirs
  for kind in self:no inclusive:yes; do
    callgrind_annotate --threshold=100 --auto=no --inclusive="${kind#*:}" list.out >peer.txt
    for name in main link_sorted; do
      ours=$(jq ".functions[] | select(.name == \"$name\").${kind%:*}.Ir" report.json)
      theirs=$(awk "/slow.c:$name \\[/ { gsub(/,/, \"\", \$1); print \$1; exit }" peer.txt)
      [[ -n $ours && $ours == "$theirs" ]]
    done
  done
}

@test "every breakdown of every public file adds up to its total" {
  [[ -d $QUERN_PUBLIC_FILES ]] || skip "the public files are absent"
  local file by
  for file in "$QUERN_PUBLIC_FILES"/{callgrind,cachegrind}/*; do
    for by in inline:inlined line:lines file:files object:objects class:classes thread:threads; do
      expect ".events[0] as \$e | [.functions, .${by#*:}] | map(map(.self[\$e.name]) | add // 0)
              == [\$e.total, \$e.total]" true report "$file" --by "${by%:*}" --hide '*a*'
    done
  done
}

@test "a cycle is exact where Callgrind's levels show that nothing was re-entered" {
  # main -> a -> b, and main -> b -> a
  printf '%s\n' 'creator: callgrind-3.19.0' 'events: Ir' \
    fn=main cfn=a 'calls=1 1' '1 3' cfn=b 'calls=1 1' '1 12' \
    fn=a '1 9' cfn=b 'calls=1 1' '1 2' fn=b '1 6' cfn=a 'calls=1 1' '1 8' "fn=c'2" '1 1' >levels.out
  expect '.functions[:2] | map([.name, .inclusive.Ir, .estimated])' '[["a",11,[]],["b",14,[]]]' \
    report levels.out
}

@test "a name that does not fit loses its template arguments, then its outer scopes" {
  printf '%s\n' 'events: Ir' fl=a.cpp 'fn=std::map<std::string, long>::operator[](int)' '1 30' \
    'fn=first_namespace::second_namespace::Index::add(int)' '2 20' >long.out
  COLUMNS=44 run -0 "$QUERN" report long.out
  [[ $output == *' std::map<…>::operator[]'* && $output == *' …'*'_namespace::Index::add'* ]]
}

@test "a method of a trait is known by its type" {
  printf '%s\n' 'events: Ir' fl=a.rs 'fn=<app::Parser<F> as core::iter::traits::Iterator<fn() -> u8>>::next' '1 30' \
    'fn=<app::Lexer as core::iter::traits::Iterator>::next' '2 20' >rust.out
  COLUMNS=44 run -0 "$QUERN" report rust.out
  [[ $output == *' app::Parser<…>::next'* && $output == *' app::Lexer::next'* ]]
  run -0 "$QUERN" report rust.out --callers Parser::next
  [[ $output == *app::Parser* && $output != *Lexer* ]]
}

@test "a compiler's runtime is the system's, wherever it lies" {
  printf '%s\n' 'events: Ir' ob=/home/a/app fl=app.cpp fn=main '1 30' cob=/home/a/env/lib/libstdc++.so.6 \
    cfl=/work/del_op.cc cfn=release 'calls=1 2' '1 20' ob=/home/a/env/lib/libstdc++.so.6 fl=/work/del_op.cc \
    fn=release '2 20' >app.out
  expect '[.functions[] | .name, .self.Ir]' '["main",50]' report app.out --hide-system
}

@test "a narrow table names the function of code that has no line" {
  printf '%s\n' 'events: Ir' ob=/opt/libwork.so fn=first '0 30' fn=second '0 20' \
    fl=a.c fn=a_function_with_quite_a_long_name '1 10' >bare.out
  COLUMNS=60 run -0 "$QUERN" report bare.out --by line
  [[ $output == *'(no line, in first)'*'(no line, in second)'* ]]
}
