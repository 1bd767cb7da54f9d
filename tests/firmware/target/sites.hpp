/* Sites in C++ code that every file compiles again, and the linker merges. */
#ifndef SITES_HPP
#define SITES_HPP

#include <tickscope.h>

__attribute__((noinline)) inline void in_inline_function() {
    TKS_SCOPE("inline");
}

template <typename Number> __attribute__((noinline)) void in_template(Number value) {
    TKS_COUNTER("template", value);
}

namespace radio {
#define TKS_CATEGORY radio
struct Receiver {
    static void poll() {
        TKS_INSTANT("member");
    }
};
#undef TKS_CATEGORY
} // namespace radio

#endif
