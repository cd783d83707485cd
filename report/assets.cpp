#include "report/assets.hpp"

// clang-format off
asm(".pushsection .rodata\n"
    "oth_report_style:\n"
    ".incbin \"" OTH_WEB_DIR "/report.css\"\n"
    "oth_report_script:\n"
    ".incbin \"" OTH_WEB_DIR "/common.js\"\n"
    ".incbin \"" OTH_WEB_DIR "/model.js\"\n"
    ".incbin \"" OTH_WEB_DIR "/sweep.js\"\n"
    ".incbin \"" OTH_WEB_DIR "/patterns.js\"\n"
    ".incbin \"" OTH_WEB_DIR "/fields.js\"\n"
    ".incbin \"" OTH_WEB_DIR "/modes.js\"\n"
    ".incbin \"" OTH_WEB_DIR "/study.js\"\n"
    "oth_plotly_script:\n"
#ifdef OTH_PLOTLY_JS
    ".incbin \"" OTH_PLOTLY_JS "\"\n"
#endif
    "oth_assets_end:\n"
    ".popsection\n");
// clang-format on

extern "C" {
[[gnu::visibility("hidden")]] extern const char oth_report_style[], oth_report_script[], oth_plotly_script[],
    oth_assets_end[];
}

namespace oth {

std::string_view report_style() { return {oth_report_style, oth_report_script}; }
std::string_view report_script() { return {oth_report_script, oth_plotly_script}; }
std::string_view plotly_script() { return {oth_plotly_script, oth_assets_end}; }

}  // namespace oth
