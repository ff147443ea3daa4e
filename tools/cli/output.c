/* Without --sources, a page may show what is below the current folder, and beside a source that
 * was named as an input. Where a result lies counts for nothing: it may have been downloaded. */
#include "output.h"

#include <errno.h>
#include <libgen.h>
#include <sys/stat.h>

enum {
    OPTION_SOURCES = 0x1100,
    OPTION_NO_SOURCE,
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    lw_output *output = state->input;
    switch (key) {
    case OPTION_SOURCES:
        if (!lw_source_policy_allow(&output->policy, value))
            argp_failure(state, LW_STATUS_BAD_INPUT, errno, "--sources %s", value);
        return 0;
    case OPTION_NO_SOURCE:
        output->has_no_source = true;
        return 0;
    case ARGP_KEY_END:
        output->command = state->argv[0];
        if (output->has_no_source && output->policy.roots.count)
            argp_error(state, "give --sources or --no-source, not both");
        if ((output->has_no_source || output->policy.roots.count) &&
            output->format != LW_FORMAT_HTML)
            argp_error(state, "%s is for --format html",
                       output->has_no_source ? "--no-source" : "--sources");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

const struct argp lw_source_parser = {
    .options =
        (const struct argp_option[]){
            {"sources", OPTION_SOURCES, "FOLDER", 0,
             "Where a page may read source (default: the current folder); may be repeated", 0},
            {"no-source", OPTION_NO_SOURCE, NULL, 0, "Put no source text in a page", 0},
            {0}},
    .parser = parse_option,
};

static void consider_input(lw_source_policy *policy, const char *input, bool is_implied)
{
    struct stat status;
    if (stat(input, &status) != 0)
        return;
    bool is_source = lw_is_source_name(input);
    policy->made = LW_MAX(policy->made, is_source ? time(NULL) : status.st_mtime);
    if (is_source && is_implied) {
        char *copy = lw_format("%s", input);
        lw_source_policy_allow(policy, input);
        lw_source_policy_imply(policy, dirname(copy));
        free(copy);
    }
}

lw_page lw_output_open(lw_output *output, const char *const *inputs, size_t input_count)
{
    if (output->format != LW_FORMAT_HTML)
        return (lw_page){stdout, lw_cli_use_colour(stdout)};
    bool is_implied = !output->has_no_source && !output->policy.roots.count;
    if (is_implied)
        lw_source_policy_imply(&output->policy, ".");
    for (size_t i = 0; i < input_count; i++)
        consider_input(&output->policy, inputs[i], is_implied);
    if (!output->policy.made) /* a program that was found on PATH */
        output->policy.made = time(NULL);
    output->html = lw_html_new(stdout, output->command);
    return (lw_page){.file = output->html->stream};
}

void lw_output_close(lw_output *output)
{
    lw_html *html = output->html;
    if (html && html->part)
        lw_html_finish(html, &output->policy);
    size_t outside = html && !output->has_no_source ? html->sources.outside : 0;
    if (outside)
        fprintf(stderr,
                "linewise: the page leaves out the text of %zu source file%s; "
                "--sources FOLDER says where it may read\n",
                outside, outside == 1 ? "" : "s");
    if (html)
        lw_html_free(html);
    lw_source_policy_free(&output->policy);
}
