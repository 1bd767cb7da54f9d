#include <tickscope.h>

template <typename Value> inline void show(Value value) {
    TKS_SCOPE("template");
    TKS_INSTANT_WITH("value", value);
}

struct Early {
    Early() noexcept {
        auto lambda = [] { TKS_SCOPE("static object"); };
        lambda();
    }
};
static Early early;

int main() {
    show(-3);
    show(2.5);
    show("text");
    TKS_LOG("%s %lld %.1f", "log", -5LL, 0.5);
    TKS_LOG("%s at %p", "unreadable", reinterpret_cast<char *>(16));
    TKS_SCOPE_NAMED("made at run time");
}
