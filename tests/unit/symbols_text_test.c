// Demangling against c++filt, and disassembly against the assembler's input.
#include "support/binaries.h"

#include "base/clone_suffix.h"
#include "base/memory.h"
#include "symbols/demangle.h"
#include "symbols/disassemble.h"
#include "symbols/short_name.h"

#include <string.h>

static void assert_text(Str actual, const char *expected) {
  g_autofree char *text = g_strndup(actual.data, actual.size);
  g_assert_cmpstr(text, ==, expected);
}

static void test_symbols(void) {
  static const struct {
    const char *symbol, *name, *peer_options;
  } cases[] = {
      {"_ZN5Index3addERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE", "Index::add", "-i"},
      {"_ZN5Index3addEi.isra.0.constprop.1", "Index::add", "-i"},
      {"_Z4heatPdi._omp_fn.0", "heat._omp_fn.0", "-i"},
      {"_ZNK5Index4nameB5cxx11Ev", "Index::name", "-i"},
      {"_ZN12_GLOBAL__N_16helperEv", "helper", "-i"},
      {"_ZZ4mainENKUliE0_clEi", "main::{lambda#2}::operator()", "-i"},
      {"_ZZ3runiENK3$_0clEi", "run::{lambda#1}::operator()", "-i"},
      {"_ZNSt6vectorIiSaIiEE9push_backERKi", "std::vector<int>::push_back", "-i"},
      {"_Z3maxIiET_S0_S0_", "max<int>", "-i"},
      {"_Z4pickIiEPFviEv", "pick<int>", "-i"},
      {"_ZN1AlsEi", "A::operator<<", "-i"},
      {"_ZN1AltIiEEbT_", "A::operator< <int>", "-i"},
      {"_ZN1AptEv", "A::operator->", "-i"},
      {"_ZNK1AcvPKcEv", "A::operator char const*", "-i"},
      {"_Znam", "operator new[]", "-i"},
      {"_ZN1AD2Ev", "A::~A", "-i"},
      {"_ZThn8_N1A3runEv", "non-virtual thunk to A::run", "-i"},
      {"_ZN3BoxI33a_very_long_name_for_a_small_typeE3getEv", "Box<...>::get", "-i"},
      {"_ZN4shop5Index3add17h0123456789abcdefE", "shop::Index::add", ""},
      {"_ZN48_$LT$shop..Index$u20$as$u20$core..fmt..Debug$GT$3fmt17h0123456789abcdefE",
       "<shop::Index as core::fmt::Debug>::fmt", ""},
      {"_RNvNtCs1234_4shop5index3add", "shop::index::add", "-i"},
      {"_RNvMCs1234_4shopNtB2_5Index3add", "shop::Index::add", "-i"},
      {"_D4shop5Index3addMFiZv", "shop.Index.add", "-s dlang"},
      {"parse.part.0", "parse", ""},
      {"main.main", "main.main", ""},
      {"_Znonsense", "_Znonsense", ""},
  };
  AUTO_ARENA Arena arena = {0};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    FunctionNames names = demangle_symbol(&arena, str_from(cases[i].symbol));
    g_autofree char *peer = shell_output("c++filt %s '%s'", cases[i].peer_options, cases[i].symbol);
    assert_text(names.full_name, g_strchomp(peer));
    assert_text(names.name, cases[i].name);
    assert_text(short_name(&arena, names.full_name), cases[i].name);
  }
  assert_text(demangle_symbol(&arena, STR("memcpy@@GLIBC_2.14")).name, "memcpy");
}

static void test_other_tools_names_stay(void) {
  static const char *const names[] = {"",
                                      "???",
                                      "(below main)",
                                      "{main}",
                                      "fib'2",
                                      "0x0000000000001234",
                                      "php::strlen",
                                      "require_once::/srv/my site/index.php",
                                      "main.(*Index).Add",
                                      "<method 'append' of 'list' objects>",
                                      "unbalanced<(",
                                      "operator"};
  AUTO_ARENA Arena arena = {0};
  for (size_t i = 0; i < COUNT_OF(names); i++)
    assert_text(short_name(&arena, str_from(names[i])), names[i]);
}

// Each template argument holds the one before it twice, so the text doubles 30 times.
static void test_exponential_symbol_stays_mangled(void) {
  g_autoptr(GString) symbol = g_string_new("_Z1f1AIiiE");
  for (const char *digit = "0123456789ABCDEFGHIJKLMNOPQRST"; *digit; digit++)
    g_string_append_printf(symbol, "S_IS%c_S%c_E", *digit, *digit);
  AUTO_ARENA Arena arena = {0};
  assert_text(demangle_symbol(&arena, str_from(symbol->str)).full_name, symbol->str);
}

static void test_disassembly_reads_as_assembled(void) {
  static const char *const lines[] = {"mov    0x10(%rax,%rbx,8),%rcx",
                                      "movl   $0x1,-0x4(%rbp)",
                                      "movabs $0x123456789a,%rax",
                                      "movzbl (%rdi),%eax",
                                      "movslq %edi,%rdi",
                                      "cltq",
                                      "sete   %al",
                                      "cmovae %ecx,%edx",
                                      "lock addq $0x1,(%rdi)",
                                      "call   *%rax",
                                      "jmp    *0x8(%rax)",
                                      "mov    %fs:0x28,%rax",
                                      "rep stosq",
                                      "fldt   0x8(%rsp)",
                                      "fsubrp %st(0),%st(1)",
                                      "vaddps %zmm1,%zmm2,%zmm3{%k1}",
                                      "ret",
                                      NULL};
  g_autofree char *source = g_strjoinv("\n", (char **)lines);
  g_assert_true(g_file_set_contents("code.s", source, -1, NULL));
  SHELL_RUN("as code.s -o code.o; objcopy -O binary -j .text code.o code");
  g_autofree char *bytes = NULL;
  size_t size;
  g_assert_true(g_file_get_contents("code", &bytes, &size, NULL));
  Code code = {.bytes = {bytes, size}, .address = 0x1000};
  uint64_t address = code.address;
  Disassembly result;
  for (const char *const *line = lines; *line; line++, address += result.size) {
    g_assert_true(disassemble_instruction(&code, address, &result));
    g_assert_cmpstr(result.text, ==, *line);
    g_assert_cmpint(result.target_kind, ==, TARGET_NONE);
  }
  g_assert_false(disassemble_instruction(&code, address, &result));
}

static void test_targets(void) {
  Code code = {.bytes = STR("\x75\x10\x48\x8d\x05\x20\0\0\0\xe8"), .address = 0x1000};
  Disassembly result;
  g_assert_true(disassemble_instruction(&code, 0x1000, &result));
  g_assert_cmpstr(result.text, ==, "jne    0x1012");
  g_assert_true(result.target_kind == TARGET_BRANCH && result.target == 0x1012);
  g_assert_true(disassemble_instruction(&code, 0x1002, &result));
  g_assert_cmpstr(result.text, ==, "lea    0x20(%rip),%rax");
  g_assert_true(result.target_kind == TARGET_MEMORY && result.target == 0x1029);
  g_assert_true(disassemble_instruction(&code, 0x1009, &result));
  g_assert_cmpstr(result.text, ==, "(bad)");
}

static void test_cold_parts(void) {
  static const char *const CASES[][2] = {
      {"f.cold", "f"},
      {"f.cold.12", "f"},
      {"f.part.0.cold", "f.part.0"},
      {"f(int) [clone .cold]", "f(int)"},
      {"f(int) [clone .cold.3]", "f(int)"},
      {"main.coldStart", "main.coldStart"},
      {"main.cold2", "main.cold2"},
      {"cache.cold.Get", "cache.cold.Get"},
      {".cold", ".cold"},
  };
  for (size_t i = 0; i < COUNT_OF(CASES); i++)
    assert_text(clone_suffix_drop_cold(str_from(CASES[i][0])), CASES[i][1]);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  binaries_set_up();
  g_test_add_func("/demangle/symbols", test_symbols);
  g_test_add_func("/demangle/cold-parts", test_cold_parts);
  g_test_add_func("/demangle/other-tools", test_other_tools_names_stay);
  g_test_add_func("/demangle/exponential", test_exponential_symbol_stays_mangled);
  g_test_add_func("/disassemble/text", test_disassembly_reads_as_assembled);
  g_test_add_func("/disassemble/targets", test_targets);
  return g_test_run();
}
