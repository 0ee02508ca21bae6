# shellcheck shell=bash
packages=(python3 "lib$(basename "$(readlink -f /usr/bin/python3)")-testsuite")
counted='python3'
parts=(signal threading subprocess os mmap ctypes)
limit_s=900
# The tests of subprocess change user, and leave children behind.
expected_warnings='too many threads and processes|out of its reach|were still running'

# Prints each test's outcome, so that one that fails natively as well is no difference.
run() {
  /usr/bin/python3 -B -m test --verbose --junit-xml=results.xml "test_$1" >"$LOGS.details" 2>&1 ||
    true
  /usr/bin/python3 - <<'END'
from xml.etree import ElementTree
for test in ElementTree.parse("results.xml").iter("testcase"):
    outcomes = {child.tag for child in test} & {"error", "failure", "skipped"}
    print(test.get("name"), *sorted(outcomes) or ["ok"])
END
}
