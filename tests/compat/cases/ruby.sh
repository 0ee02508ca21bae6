# shellcheck shell=bash
packages=(ruby)
counted='libruby'

run() {
  ruby - <<'END'
require "json"
require "timeout"
$stdout.sync = true
threads = (1..4).map { |n| Thread.new { (1..300_000).sum { |i| i * n % 7 } } }
p threads.map(&:value)
fibers = Array.new(200) { |n| Fiber.new { loop { Fiber.yield(n += 1) } } }
p((1..200).sum { fibers.sum(&:resume) })
p JSON.parse(JSON.generate((1..50_000).to_h { |i| [i, "x#{i}"] })).size
GC.compact
p((Timeout.timeout(0.05) { loop {} } rescue $!.class))
# Recursion through C overflows the machine's stack, and Ruby leaves its handler by longjmp.
begin
  (1..1_000_000).inject([]) { |inner, _| [inner] }.hash
rescue SystemStackError => error
  p error.class
end
p Process.wait2(fork { exit!(3) }).last.exitstatus, `echo child`
END
}
