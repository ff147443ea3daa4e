/* LLVM's interface for pass plugins, wherever this version keeps it. C++ only. */
#ifndef LINEWISE_BRIDGE_PASS_PLUGIN_H
#define LINEWISE_BRIDGE_PASS_PLUGIN_H

#include <llvm/Config/llvm-config.h>

#if LLVM_VERSION_MAJOR >= 22
#include <llvm/Plugins/PassPlugin.h>
#else
#include <llvm/Passes/PassPlugin.h>
#endif

#endif
