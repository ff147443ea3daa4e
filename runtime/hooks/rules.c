/* Reads fault rules: "file=a.c,line=12,once;callee=read,probability=0.1,errno=EINTR". A backslash
 * takes the next character as it is. */
#include "rules.h"

#include <errno.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LAST_ERRNO = 4095
};

static bool read_name(void *field, const char *value)
{
    *(const char **)field = value;
    return true;
}

static bool read_number(void *field, const char *value)
{
    char *rest;
    errno = 0;
    *(uint64_t *)field = strtoull(value, &rest, 10);
    return *value >= '0' && *value <= '9' && !*rest && !errno;
}

static bool read_positive(void *field, const char *value)
{
    return read_number(field, value) && *(uint64_t *)field;
}

/* Not with strtod(), whose decimal point is the locale's. */
static bool read_probability(void *field, const char *value)
{
    double number = 0, scale = 1;
    const char *point = strchr(value, '.');
    for (const char *digit = value; *digit; digit++) {
        if (digit == point)
            continue;
        if (*digit < '0' || *digit > '9')
            return false;
        number = number * 10 + (*digit - '0');
        scale *= point && digit > point ? 10 : 1;
    }
    *(double *)field = number / scale;
    return strcmp(value, ".") != 0 && number <= scale;
}

/* The errno that `name` spells, or 0. */
static int errno_named(const char *name)
{
    for (int number = 1; number <= LAST_ERRNO; number++) {
        const char *known = strerrorname_np(number);
        if (known && strcmp(known, name) == 0)
            return number;
    }
    return strcmp(name, "EWOULDBLOCK") == 0 ? EWOULDBLOCK
           : strcmp(name, "ENOTSUP") == 0   ? ENOTSUP
                                            : 0;
}

static bool read_code(int64_t *code, const char *value)
{
    bool is_negative = *value == '-';
    uint64_t magnitude = (uint64_t)errno_named(value + is_negative);
    bool is_valid =
        magnitude || strcmp(value, "NULL") == 0 || read_number(&magnitude, value + is_negative);
    *code = (int64_t)(is_negative ? -magnitude : magnitude);
    return is_valid;
}

static bool read_result(void *field, const char *value)
{
    lw_fault_rule *rule = field;
    return rule->has_result = read_code(&rule->result, value);
}

static bool read_errno(void *field, const char *value)
{
    lw_fault_rule *rule = field;
    int64_t code;
    rule->has_errno = read_code(&code, value) && code >= 0 && code <= LAST_ERRNO;
    rule->error_number = (int)code;
    return rule->has_errno;
}

static const struct {
    const char *key;
    bool (*read)(void *field, const char *value);
    size_t offset;
    const char *expected;
} keys[] = {
    {"file", read_name, offsetof(lw_fault_rule, file), "a name"},
    {"function", read_name, offsetof(lw_fault_rule, function), "a name"},
    {"callee", read_name, offsetof(lw_fault_rule, callee), "a name"},
    {"line", read_positive, offsetof(lw_fault_rule, line), "a number from 1"},
    {"column", read_positive, offsetof(lw_fault_rule, column), "a number from 1"},
    {"nth", read_positive, offsetof(lw_fault_rule, nth), "a number from 1"},
    {"every", read_positive, offsetof(lw_fault_rule, every), "a number from 1"},
    {"seed", read_number, offsetof(lw_fault_rule, seed), "a number"},
    {"probability", read_probability, offsetof(lw_fault_rule, probability), "from 0 to 1"},
    {"return", read_result, 0, "an integer, NULL, or a name such as -ENOMEM"},
    {"errno", read_errno, 0, "a number, or a name such as ENOMEM"},
};

#define REFUSE(...) (snprintf(rules->fault, sizeof rules->fault, __VA_ARGS__), false)

static bool read_setting(lw_fault_rules *rules, const char *setting)
{
    lw_fault_rule *rule = &rules->items[rules->count - 1];
    setting = strcmp(setting, "once") == 0     ? "nth=1"
              : strcmp(setting, "always") == 0 ? "every=1"
              : strcmp(setting, "never") == 0  ? "probability=0"
                                               : setting;
    size_t length = strcspn(setting, "=");
    const char *value = setting + length + (setting[length] == '=');
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        if (strlen(keys[i].key) == length && strncmp(setting, keys[i].key, length) == 0)
            return (*value && keys[i].read((char *)rule + keys[i].offset, value)) ||
                   REFUSE("in '%.80s', the value must be %s", setting, keys[i].expected);
    return REFUSE("'%.80s' is not one of file=, line=, column=, function=, callee=, always, once, "
                  "never, nth=, every=, probability=, seed=, return= and errno=",
                  setting);
}

/* Copies the next setting without its escapes and the blanks around it, and returns what follows.
 */
static const char *copy_setting(const char *text, char **copy)
{
    static const char blanks[] = " \t\r\n";
    char *next = *copy;
    for (text += strspn(text, blanks); *text && !strchr(",;", *text); text++) {
        bool is_escaped = text[0] == '\\' && text[1];
        text += is_escaped;
        *next++ = *text;
        if (is_escaped || !strchr(blanks, *text))
            *copy = next;
    }
    *(*copy)++ = '\0';
    return text;
}

static bool parse(lw_fault_rules *rules, const char *text)
{
    if (strlen(text) >= sizeof rules->text)
        return REFUSE("it is longer than %zu bytes", sizeof rules->text - 1);
    lw_fault_rule *rule = NULL;
    for (char *copy = rules->text; *text; text += *text != '\0') {
        const char *setting = copy;
        text = copy_setting(text, &copy);
        if (*setting && !rule) {
            if (rules->count == LW_MAX_FAULT_RULES)
                return REFUSE("it has more than %d rules", LW_MAX_FAULT_RULES);
            rule = &rules->items[rules->count++];
            *rule = (lw_fault_rule){.probability = 1};
        }
        if (*setting && !read_setting(rules, setting))
            return false;
        if (*text == ';')
            rule = NULL;
    }
    return true;
}

bool lw_fault_rules_parse(lw_fault_rules *rules, const char *text)
{
    rules->count = 0;
    if (parse(rules, text))
        return true;
    rules->count = 0;
    return false;
}
