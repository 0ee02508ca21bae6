// Which of Prism's grammars suits a file.
import Prism from "prismjs/components/prism-core";
import "prismjs/components/prism-clike";
import "prismjs/components/prism-c";
import "prismjs/components/prism-cpp";
import "prismjs/components/prism-d";
import "prismjs/components/prism-fortran";
import "prismjs/components/prism-go";
import "prismjs/components/prism-javascript";
import "prismjs/components/prism-lua";
import "prismjs/components/prism-perl";
import "prismjs/components/prism-php";
import "prismjs/components/prism-python";
import "prismjs/components/prism-ruby";
import "prismjs/components/prism-rust";
import "prismjs/components/prism-zig";
import type { Grammar } from "prismjs";
import { baseName } from "../../text";

export const { tokenize } = Prism;

/** Prism has none for the GNU assembler's syntax. */
export const ASSEMBLY: Grammar = {
  comment: { pattern: /\/\*[\s\S]*?(?:\*\/|$)|(?:\/\/|#(?![a-z])|;).*/, greedy: true },
  string: { pattern: /"(?:\\.|[^"\\\n])*"/, greedy: true },
  function: { pattern: /(^[ \t]*)[\w.$()]+:/m, lookbehind: true },
  keyword: {
    pattern: /(^[ \t]*)(?:(?:lock|rep[nez]*|notrack|bnd) )?[#.a-z][\w.]*/m,
    lookbehind: true,
  },
  register: /%\w+/,
  number: /\$?-?\b(?:0x[\da-f]+|\d+)\b/i,
};

const FIXED_FORM_FORTRAN = Prism.languages.extend("fortran", {
  comment: { pattern: /^[c*].*|!.*/im, greedy: true },
});

const { c, cpp, d, fortran, go, javascript, lua, perl, php, python, ruby, rust, zig } =
  Prism.languages;

// The C++ library's headers have no ending.
const BY_ENDING: [RegExp, Grammar | undefined][] = [
  [/\.c$/, c],
  [/\.(c|cc|cpp|cxx|c\+\+|cu|cuh|h|hh|hpp|hxx|inc|inl|ipp|tcc|def)$|^\w+$/i, cpp],
  [/\.(s|sx|asm)$/i, ASSEMBLY],
  [/\.(f|for|ftn|f77)$/i, FIXED_FORM_FORTRAN],
  [/\.f\d\d$/i, fortran],
  [/\.d$/, d],
  [/\.go$/, go],
  [/\.([cm]?js|ts|qml)$/, javascript],
  [/\.lua$/, lua],
  [/\.p[lm]$/, perl],
  [/\.(php|phtml)$/, php],
  [/\.py[wx]?$/, python],
  [/\.rb$/, ruby],
  [/\.rs$/, rust],
  [/\.zig$/, zig],
];

export function grammarFor(path: string): Grammar {
  return BY_ENDING.find(([ending]) => ending.test(baseName(path)))?.[1] ?? {};
}
