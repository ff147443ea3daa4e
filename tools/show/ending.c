/* The words for how a path ends, and for what would get an incomplete one further. */
#include "show/naming.h"

static const struct wording {
    const char *kind; /* NULL if incomplete */
    const char *reason, *hint;
} wordings[LW_END_COUNT] = {
    [LW_END_RETURN] = {.kind = "return"},
    [LW_END_TRAP] = {.kind = "trap"},
    [LW_END_FAULT] = {.kind = "fault"},
    [LW_END_EXIT] = {.kind = "exit"},
    [LW_END_UNKNOWN_INSTRUCTION] =
        {NULL, "unsupported instruction",
         "build for a plainer target, or rule the path out with --assume"},
    [LW_END_MISSING_CODE] = {NULL, "call to code that was not given",
                             "add the file that defines it to the inputs"},
    [LW_END_UNKNOWN_TARGET] = {NULL, "jump through an unknown pointer",
                               "rule the path out with --assume"},
    [LW_END_OUT_OF_BOUNDS] = {NULL, "access outside its object",
                              "check the index, or rule the path out with --assume"},
    [LW_END_TRIP_BUDGET] = {NULL, "loop budget spent", "raise --max-trips"},
    [LW_END_STEP_BUDGET] = {NULL, "instruction budget spent", "raise --max-steps"},
    [LW_END_PATH_BUDGET] = {NULL, "path budget spent",
                            "narrow the inputs with --assume, or raise --max-paths"},
    [LW_END_TIME_BUDGET] = {NULL, "out of time",
                            "narrow the inputs with --assume, or raise --timeout"},
    [LW_END_SOLVER_BUDGET] = {NULL, "the solver could not decide a condition",
                              "settle it with --assume, or raise --solver-timeout"},
    [LW_END_MEMORY_BUDGET] = {NULL, "memory budget spent",
                              "narrow the inputs with --assume, or raise --max-memory"},
    [LW_END_GIVEN_UP] = {NULL, "not pursued, since other paths are incomplete",
                         "get those further first, or give a --timeout to use up"},
    [LW_END_UNPROMISING] = {NULL, "not pursued, since the loops showed no sign of an end",
                            "narrow the inputs with --assume, or give a --timeout to use up"},
    [LW_END_INTERRUPTED] = {NULL, "interrupted", "distil it again"},
    [LW_END_ENDLESS] = {NULL, "a loop that only another thread or a device can end",
                        "rule it out with --assume"},
    [LW_END_STACK_BUDGET] = {NULL, "the stack is over 8 MB deep",
                             "rule out the recursion with --assume"},
    [LW_END_DIVERGED] = {NULL, "the run did not do what the code says",
                         "check for undefined behaviour there, and record it again"},
    [LW_END_NOT_TAKEN] = {NULL, "no run went this way", "give it more runs, or use --expand"},
    [LW_END_RULED_OUT] = {NULL, "the guide rules out every path",
                          "loosen its loop bound or its stub's condition"},
    [LW_END_UNFORESEEN] = {NULL, "the snapshot does not hold a value that decides the path",
                           "put `stub FUNCTION returns VALUE` in a --guide"},
    [LW_END_CRASH] = {NULL, "the process would crash",
                      "check that pointer, or narrow what is free with --assume"},
    [LW_END_LEFT] = {NULL, "a longjmp or an exception leaves the function",
                     "take the snapshot in the function that it goes to"},
};

/* A missing function's name, as opposed to words about what is missing. */
static bool is_name(const char *detail)
{
    return detail && !strchr(detail, ' ');
}

static const char *name_hint(lw_names *names, uint32_t leaf)
{
    const lw_node *node = &names->distillate->nodes.items[leaf];
    const lw_instruction *latest = lw_names_progress(names, leaf).latest;
    const char *hint = wordings[node->end].hint;
    if (node->end == LW_END_MISSING_CODE && is_name(node->detail))
        return LW_NAMES_FORMAT(names, "%s, or put `stub %s` in a --guide", hint, node->detail);
    if (node->end == LW_END_MISSING_CODE && names->distillate->level == LW_LEVEL_MACHINE &&
        names->distillate->coverage != LW_COVERAGE_EXHAUSTIVE) /* a snapshot has all its files */
        return wordings[LW_END_UNFORESEEN].hint;
    if (node->end == LW_END_UNKNOWN_TARGET && node->target && lw_is_unknown(node->target)) {
        const char *pointer = lw_name_term(names, node->target);
        return LW_NAMES_FORMAT(names, "put `target %s = FUNCTION` or `stub %s` in a --guide",
                               pointer, pointer);
    }
    if (node->end == LW_END_TRIP_BUDGET && latest)
        return LW_NAMES_FORMAT(names, "%s, or put `bound %s to 8` in a --guide", hint,
                               latest->file && latest->line ? lw_name_source(names, latest)
                                                            : latest->function);
    return hint;
}

lw_ending lw_name_ending(lw_names *names, uint32_t leaf)
{
    const lw_node *node = &names->distillate->nodes.items[leaf];
    struct wording wording = wordings[node->end];
    lw_ending ending = {
        .kind = wording.kind ? wording.kind : "incomplete",
        .source = lw_name_position(names, lw_names_progress(names, leaf).latest),
        .reason = wording.reason ? wording.reason : node->detail,
        .hint = name_hint(names, leaf),
    };
    if (wording.reason && node->detail)
        ending.reason = LW_NAMES_FORMAT(names, "%s (%s)", wording.reason, node->detail);
    return ending;
}

static const char *joined(lw_names *names, const char *text, const char *joint, const char *more)
{
    return more ? LW_NAMES_FORMAT(names, "%s%s%s", text, joint, more) : text;
}

const char *lw_name_end(lw_names *names, uint32_t leaf)
{
    lw_ending ending = lw_name_ending(names, leaf);
    const char *text = joined(names, ending.kind, " at ", ending.source);
    return joined(names, joined(names, text, ": ", ending.reason), "; ", ending.hint);
}
