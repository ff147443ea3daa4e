#include "options.h"

#include "support/list.h"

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
        rules.push_back({function.str(), wrapper.str(), name != "wrap", name == "try-calls"});
    return Error::success();
}

static void read_functions(StringRef list, std::vector<std::string> &functions)
{
    while (!list.empty()) {
        size_t length = lw_first_name_length(list.str().c_str());
        if (StringRef name = list.take_front(length).trim(); !name.empty())
            functions.push_back(name.str());
        list = list.substr(length + 1);
    }
}

Error linewise::Options::check() const
{
    return entries.empty() || mode == LW_MODE_RECORD ? Error::success()
                                                     : refuse("'entry' is for mode=record");
}

Error linewise::Options::read(StringRef argument)
{
    auto [name, value] = argument.split('=');
    bool wraps = name == "wrap" || name == "wrap-calls" || name == "try-calls";
    if (name == "with")
        return refuse(
            "'with' needs headers and a runtime too: use `linewise flags --with=" + value + "`");
    if (name != "mode" && name != "entry" && name != "keep" && !wraps)
        return refuse("unknown option '" + name +
                      "': the options are mode, entry, keep, wrap, wrap-calls and try-calls");
    if (value.empty())
        return refuse("the option '" + name + "' needs a value");
    if (name == "mode" && !lw_read_mode(value.str().c_str(), &mode))
        return refuse("there is no mode '" + value + "': the modes are " LW_MODE_NAMES);
    if (name == "entry")
        read_functions(value, entries);
    if (name == "keep")
        kept.push_back(value.str());
    if (wraps)
        return read_rules(name, value, wrapped);
    return Error::success();
}
