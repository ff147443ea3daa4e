#include "options.h"

using namespace llvm;

static Error refuse(const Twine &reason)
{
    return createStringError(inconvertibleErrorCode(), reason);
}

// WRAPPER:FUNCTION,FUNCTION...
static Error read_rules(StringRef name, StringRef value, std::vector<linewise::WrapRule> &rules)
{
    auto [wrapper, list] = value.split(':');
    SmallVector<StringRef> functions;
    list.split(functions, ',');
    if (wrapper.empty() || list.starts_with(":") || is_contained(functions, ""))
        return refuse("'" + name + "=" + value + "' is not of the form " + name +
                      "=WRAPPER:FUNCTION,FUNCTION...");
    for (StringRef function : functions)
        rules.push_back({function.str(), wrapper.str(), name == "wrap-calls"});
    return Error::success();
}

Error linewise::Options::read(StringRef argument)
{
    auto [name, value] = argument.split('=');
    if (name == "entry" || name == "with")
        return refuse("this version has no '" + name + "' option: it can only annotate");
    if (name != "mode" && name != "keep" && name != "wrap" && name != "wrap-calls")
        return refuse("unknown option '" + name +
                      "': the options are mode, keep, wrap and wrap-calls");
    if (value.empty())
        return refuse("the option '" + name + "' needs a value");
    if (name == "mode" && value != "annotate")
        return refuse("there is no mode '" + value +
                      "' in this version: the only mode is annotate");
    if (name == "keep")
        kept.push_back(value.str());
    if (name.starts_with("wrap"))
        return read_rules(name, value, wrapped);
    return Error::success();
}
