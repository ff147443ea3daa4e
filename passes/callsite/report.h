// The plugin's own diagnostics.
#ifndef LINEWISE_CALLSITE_REPORT_H
#define LINEWISE_CALLSITE_REPORT_H

#include <clang/Basic/Diagnostic.h>

namespace linewise::callsite
{

template <unsigned Size>
clang::DiagnosticBuilder
report(clang::DiagnosticsEngine &diagnostics, clang::SourceLocation where,
       const char (&format)[Size],
       clang::DiagnosticsEngine::Level level = clang::DiagnosticsEngine::Error)
{
    return diagnostics.Report(where, diagnostics.getCustomDiagID(level, format));
}

} // namespace linewise::callsite

#endif
