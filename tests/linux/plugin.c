#define TKS_CATEGORY plugin
#include <tickscope.h>

void plugin_work(void);

void plugin_work(void) {
    TKS_SCOPE("in plugin");
}
