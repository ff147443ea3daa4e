#include "options.h"

using namespace llvm;

static Error refuse(const Twine &reason)
{
    return createStringError(inconvertibleErrorCode(), reason);
}

Error linewise::Options::read(StringRef argument)
{
    auto [name, value] = argument.split('=');
    if (name == "entry" || name == "with")
        return refuse("this version has no '" + name + "' option: it can only annotate");
    if (name != "mode" && name != "keep")
        return refuse("unknown option '" + name + "': the options are mode and keep");
    if (value.empty())
        return refuse("the option '" + name + "' needs a value");
    if (name == "mode" && value != "annotate")
        return refuse("there is no mode '" + value +
                      "' in this version: the only mode is annotate");
    if (name == "keep")
        kept.push_back(value.str());
    return Error::success();
}
