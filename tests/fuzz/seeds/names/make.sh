#!/usr/bin/env bash
# A name to a file.
set -eu
split --lines=1 - name- <<'END'
std::vector<std::pair<int, char const*>, std::allocator<int> >::operator[](unsigned long) const &
void (*Shop::pick<(1)>(2)>(int))(char) [clone .isra.0] [clone .cold]
(anonymous namespace)::run[abi:cxx11]()::{lambda(auto:1&&)#2}::operator()<int>(int&&) const
bool operator<< <char>(Stream&, decltype ({parm#1}->x))::operator new[](unsigned long)
<alloc::vec::Vec<T> as core::ops::Drop>::drop::{{closure}}::h0123456789abcdef
non-virtual thunk to Shape::operator std::function<void ()>() const volatile
_ZN4Shop4pickIiEEvT_@@SHOP_1.0
main.(*Server).serve.func1
Ljava/lang/String;::indexOf(I)I
END
